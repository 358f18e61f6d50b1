description: The shortcut control for the London Set. The same folds, with and without the face
protocol: london_halves
align: {mode: affine, size: 100, points: landmarks, mask: [none, face]}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: 300
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
