description: The shortcut control for LFW-a. The same rounds, with and without the face
protocol: lfwa_rounds
align: {mode: centre, box: 120, size: 32, mask: [none, face]}
feature: {name: lpq, block: 4, window: 5}
neighbours: 8
ties: lowest-label
dims: 100
alpha: 1e-1
methods:
  pca:
  whitened-pca:
  subtraction:
