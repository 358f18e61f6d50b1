description: FERET b series. The first 100 people train, the other 100 are tested, and each pose is the gallery in turn
database: feret
select:
  poses: [bi, bh, bg, bf, ba, be, bd, bc, bb]
expect: {people: 200, images: 1800, images_per_pose: 1}
split: {kind: disjoint-people, train_people: 100}
