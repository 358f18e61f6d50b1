description: London Set. Each image is a probe against the other 1,019
database: london
select:
  poses: [left_profile, left_3quarter, front, right_3quarter, right_profile]
expect: {people: 102, images: 1020, images_per_pose: 2}
# What a method learns, it learns five times, each time without a fifth of the probes.
split: {kind: leave-one-out, refits: 5}
