# The steps of `./dev test`, and their order. ./dev sources this file.

# run_ctest FOLDER [OPTIONS...]
run_ctest() (
  if uses_apt; then export LOCPATH=$builds/locales; fi
  ctest --parallel "$jobs" --output-on-failure --no-tests=error --test-dir "$@"
)

# Some tests need a locale with a decimal comma. One that is compiled here needs no root.
compile_locale() {
  mkdir -p "$builds/locales"
  localedef -i de_DE -f UTF-8 "$builds/locales/de_DE.UTF-8"
}

run_pytest() { (cd "$root" && run_python -B -m pytest "$@"); }

test_unit() {
  build "$release" all
  run_ctest "$release"
}

test_commands() {
  build "$release" regretta regretta_python
  run_pytest tests/commands
}

test_python() {
  build "$release" regretta regretta_python
  run_pytest tests/python tests/plotting
}

# Runs the examples as a user would, from an installed copy and with nothing of the checkout.
test_installed() {
  local example scratch=$builds/installed
  build "$release" regretta regretta_library regretta_python
  rm -rf "$scratch"
  quietly cmake --install "$release" --prefix "$scratch/prefix"
  quietly cmake -S "$scratch/prefix/share/regretta/examples" -B "$scratch/example" -G Ninja \
    -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_FLAGS=-march=native
  build "$scratch/example" all
  (
    cd "$scratch"
    example/own_policy
    example/step_policy
    prefix/bin/regretta summary own_policy.h5
    prefix/bin/regretta-plot own_policy.h5 -o own_policy.png
    test -s own_policy.png
    for example in prefix/share/regretta/examples/*.py; do
      PYTHONPATH=$(echo prefix/lib/python*/*-packages) "$python" "$example"
      test -s "$(basename "$example" .py).png"
    done
  )
}

# The options of a build that holds the C++ tests alone. It is not optimized, since with -O3 the
# instrumented kernel alone takes minutes to compile.
instrumented=(-DREGRETTA_SANITIZE=ON -DREGRETTA_MPI=OFF -DREGRETTA_PYTHON=OFF
  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=)

test_sanitizers() {
  # AVX-512 would take minutes more to compile, and AVX2 runs the same source.
  configure "$builds/sanitizers" "${instrumented[@]}" "-DREGRETTA_SIMD=avx2;neon;scalar"
  build "$builds/sanitizers" tests/all
  # These run the same code as other tests do, on the far larger samples that statistics need.
  local large_samples='^(Intervals|FceMeans|WorstCase)\.|^(Reduced|Leaping)\.(Agrees|NeverHas)'
  large_samples+='|^TriggerLeaps\.AgreeWithStepping|^Verdicts\.DoNot(TakeALogarithm|CallALoss)'
  # Unoptimized, these take minutes on the scalar target. They still run on the widest one.
  local scalar_twins='^On/Simulations\.(ACellDoesNot|ATrajectoryDoesNot|TheLayouts|Cyclic).*/scalar'
  # GCC's stand-in stack frames are not aligned for AVX-512.
  ASAN_OPTIONS=detect_stack_use_after_return=0 \
    run_ctest "$builds/sanitizers" \
    --exclude-regex "$large_samples|$scalar_twins|^Slopes\.OfPooledFce"
}

# libFuzzer mutates the shipped studies. The reader needs no SIMD, so only one kernel is compiled.
test_fuzz() {
  local folder=$builds/fuzz
  configure "$folder" "${instrumented[@]}" -DREGRETTA_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++ \
    -DCMAKE_CXX_FLAGS="-fsanitize=fuzzer-no-link" -DREGRETTA_SIMD=scalar
  build "$folder" fuzz_reader
  rm -rf "$folder/corpus"
  cp -R "$root/configs" "$folder/corpus"
  quietly "$folder/bin/fuzz_reader" -seed=1 -runs=3000 -artifact_prefix="$folder/" "$folder/corpus"
}

test_aarch64() {
  quietly cmake -S "$root/tests/aarch64" -B "$builds/aarch64" -G Ninja
  build "$builds/aarch64" kernels_test
  run_ctest "$builds/aarch64"
}

test_lint() { "$root/.ci/lint" "$release" "$python" "$tidy" "$jobs"; }

# run_steps STEPS...: runs them in turn. A step's output is shown whole, when it ends.
run_steps() {
  local step start status failed=0
  for step; do
    say "$step started"
    start=$SECONDS
    # A failure inside a condition would not end the step, so this is not one.
    set +e
    (
      set -e
      "test_$step"
    ) >"$builds/$step.log" 2>&1
    status=$?
    set -e
    sed "s/^/$step: /" "$builds/$step.log"
    if ((status == 0)); then
      say "$step passed in $((SECONDS - start)) s"
    else
      say "$step FAILED after $((SECONDS - start)) s"
      echo "$step" >>"$builds/failed"
      failed=1
    fi
  done
  return $failed
}

# Three queues of steps run side by side, so that no core idles through a serial stretch of one.
# The first holds the tests that watch the clock, and the others yield to it.
run_checks() {
  local step foreground=() background=() checks=() steps=("$@")
  local packages=("${build_packages[@]}" "${test_packages[@]}")
  if (($# == 0)); then
    steps=(unit commands python installed sanitizers)
    # Clang and the cross compiler come from Debian. An Arm machine tests NEON without the second.
    if uses_apt; then steps+=(fuzz); fi
    if uses_apt && [[ $(uname -m) == x86_64 ]]; then steps+=(aarch64); fi
    steps+=(lint) # last, as its many short jobs fill every core to the end
  fi
  for step in "${steps[@]}"; do
    case $step in
      unit | commands | python | installed) foreground+=("$step") ;;
      sanitizers) background+=("$step") ;;
      lint) checks+=("$step") packages+=("${lint_packages[@]}") ;;
      fuzz) checks+=("$step") packages+=("${fuzz_packages[@]}") ;;
      aarch64) checks+=("$step") packages+=("${aarch64_packages[@]}") ;;
      *)
        say "there is no test step \"$step\""
        return 2
        ;;
    esac
  done
  need "${packages[@]}"
  configure "$release" -DBUILD_TESTING=ON -DREGRETTA_SIMD=all
  build "$release" regretta_version
  if uses_apt; then compile_locale; fi
  : >"$builds/failed"
  # shellcheck disable=SC2016  # the inner shell expands these
  if ! printf '%s\0' 0 "${foreground[*]} " 19 "${background[*]} " 19 "${checks[*]} " |
    xargs -0 -n 2 -P 3 sh -c 'exec nice -n "$1" "$0" --steps $2' "$root/dev"; then
    say "these steps failed: $(xargs <"$builds/failed")"
    return 1
  fi
  say "every step passed, in $SECONDS s"
}
