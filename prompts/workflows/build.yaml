# An issue becomes a pull request. Rework of every kind takes this route too.
steps:
  - kind: loop
    id: review
    tries: 2
    steps:
      - kind: loop
        id: repair
        tries: 4 # the first build, and 3 repairs
        steps:
          - { kind: agent, id: builder, result: change }
          - { kind: gate, id: gate } # what passes is pushed
      - { kind: agent, id: reviewer, result: review }
  - { kind: checkpoint, id: pull-request } # CI, and then the merge
