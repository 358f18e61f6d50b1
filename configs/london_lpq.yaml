description: Duan & Tan's method on the London Set, with LPQ
protocol: london_halves
align: {mode: affine, size: 100, points: landmarks}
feature: {name: lpq, block: 10, window: 5}
dims: 300
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
