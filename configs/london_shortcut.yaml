description: The shortcut control for the London Set. Crops of the face and of the head, with and without the face
protocol: london_halves
align: {mode: affine, size: 100, points: landmarks, width: [2.2, 3.8], mask: [none, face]}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: 300
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
