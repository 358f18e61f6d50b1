description: London Set. All images of 51 people train, the neutral images of the other 51 are tested, then the halves swap
database: london
select:
  poses: [left_profile, left_3quarter, front, right_3quarter, right_profile]
expect: {people: 102, images: 1020, images_per_pose: 2}
split: {kind: disjoint-people, folds: 2}
gallery:
  where: {expression: neutral}
probes:
  where: {expression: neutral}
