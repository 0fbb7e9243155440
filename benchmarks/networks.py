"""Trains PyTorch Geometric's GCN and GraphSAGE. `benchmarks.graphs` runs this file in an
environment of its own, since torch is no dependency.

The argument is an .npz file of features, links, labels and each split's training rows. For each
split and network it prints the accuracy on the other rows and the processor time of training.
"""

import json
import sys
import time
import warnings

import numpy as np
import torch
from torch_geometric.nn.models import GCN, GraphSAGE
from torch_geometric.utils import to_torch_csr_tensor

NETWORKS = {"GCN": (GCN, {"cached": True}), "GraphSAGE": (GraphSAGE, {})}
EPOCHS = 200
VALIDATE_FROM = 100  # labels a class; with fewer, all of them train and the last epoch counts


def train(
    name: str, X: torch.Tensor, links: torch.Tensor, y: torch.Tensor, shown: np.ndarray, seed: int
) -> tuple[float, float]:
    torch.manual_seed(seed)
    kind, options = NETWORKS[name]
    n_classes, rows = int(y.max()) + 1, np.random.default_rng(seed).permutation(shown.nonzero()[0])
    checked, taught = np.split(rows, [len(rows) // 5 * (len(rows) >= VALIDATE_FROM * n_classes)])
    network = kind(X.shape[1], 64, 2, n_classes, dropout=0.5, **options)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01, weight_decay=5e-4)
    best, accuracy, seconds = -1.0, 0.0, 0.0
    for epoch in range(1, EPOCHS + 1):
        started = time.process_time()
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network.train()(X, links)[taught], y[taught]).backward()
        optimiser.step()
        seconds += time.process_time() - started
        if epoch == EPOCHS or (len(checked) and epoch % 5 == 0):
            with torch.no_grad():
                right = (network.eval()(X, links).argmax(1) == y).numpy()
            if right[checked].sum() > best:
                best, accuracy = right[checked].sum(), right[~shown].mean()
    return float(accuracy), seconds


def main(path: str) -> None:
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", "Sparse")
    arrays = np.load(path)
    X, y = torch.from_numpy(arrays["features"]), torch.from_numpy(arrays["labels"])
    links = to_torch_csr_tensor(torch.from_numpy(arrays["links"]), size=len(X))
    splits = list(enumerate(arrays["shown"]))
    runs = {n: [train(n, X, links, y, shown, seed) for seed, shown in splits] for n in NETWORKS}
    print(json.dumps(runs))


if __name__ == "__main__":
    main(sys.argv[1])
