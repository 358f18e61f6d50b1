description: Duan & Tan's method on synthetic faces, which are rendered first. Needs no data
synthesise: {people: 60}
protocol:
  database: feret
  select:
    poses: [bi, bh, bg, bf, ba, be, bd, bc, bb]
  split: {kind: disjoint-people}
align: {mode: none, size: 100}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: 100
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
