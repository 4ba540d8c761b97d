"""A policy gradient in NumPy, entered in the league and tuned for each system."""

import numpy as np

import regretta


class Gradient(regretta.EpochPolicy):
    """Takes one natural gradient step an epoch, on the least-squares estimate of the plant."""

    def __init__(self, rate: float) -> None:
        self.rate = rate

    def start(self, count: int, rng: np.random.Generator) -> regretta.Action:
        m, n = self.context.gain.shape
        self.K = np.tile(self.context.gain, (count, 1, 1))
        self.zz, self.zx = 1e-5 * np.eye(n + m), np.zeros((n + m, n))
        return regretta.Action(self.K)

    def update(self, data: regretta.EpochData) -> regretta.Action:
        K, Q, R, n = self.K, self.context.Q, self.context.R, len(self.context.Q)
        self.zz, self.zx = self.zz + data.zz, self.zx + data.xz.swapaxes(1, 2)
        zz = self.zz * (1 + 1e-12 * np.eye(n + len(R)))  # stays regular if the state blows up
        At, Bt = np.split(np.linalg.solve(zz, self.zx), [n], axis=1)  # A' and B'
        Ft = At - K.swapaxes(1, 2) @ Bt
        P = regretta.lyapunov(Ft, Q + K.swapaxes(1, 2) @ R @ K)  # NaN if the loop seems unstable
        gradient = R @ K - Bt @ P @ Ft.swapaxes(1, 2)
        curvature = np.linalg.norm(R + Bt @ P @ Bt.swapaxes(1, 2), axis=(1, 2), keepdims=True)
        stepped = K - self.rate * gradient / curvature
        self.K = np.where(np.isfinite(stepped), stepped, self.context.gain)
        return regretta.Action(self.K)


ENTRIES: list[dict[str, object]] = [
    {"kind": "custom", "name": "gradient", "custom": Gradient, "first_epoch": 2, "growth": 1.1,
     "options": {"rate": [0.1, 0.3, 1, 1.5, 2, 3]}},
    {"kind": "dual"},
    {"kind": "ce", "name": "greedy", "exploration_std": 0},
]

if __name__ == "__main__":
    league = regretta.league(ENTRIES, ["boeing747", "laplacian", "large_transient", "uav"])
    print(regretta.summary(league))
    regretta.plot(league).savefig("gradient_policy.png")
