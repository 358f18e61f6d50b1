description: Duan & Tan, Table 1, with LPQ
protocol: feret_b
align: {mode: affine, size: 100}
feature: {name: lpq, block: 10, window: 5}
dims: 500
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
