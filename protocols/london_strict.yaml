description: London Set. Each person's two front images are enrolled, all other views are probes, and no turned view is trained on
database: london
select:
  poses: [left_profile, left_3quarter, front, right_3quarter, right_profile]
expect: {people: 102, images: 1020, images_per_pose: 2}
split: {kind: enrolment}
train: {poses: front}
gallery: {poses: front}
