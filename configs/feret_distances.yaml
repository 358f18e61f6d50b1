description: Duan & Tan, Table 2, the four self-similarity distances
protocol: feret_b
align: {mode: affine, size: 100}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: 500
alpha: 1e-4
distance: [l1, l1-squared, l2, l2-squared]
methods:
  pca:
  whitened-pca:
  subtraction:
