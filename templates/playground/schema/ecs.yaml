projectName: Playground
simulationType: physics3d

components:
  # What an entity is drawn as: one of `Kind` in rules/island.ts.
  Look:
    kind: uint8
    slot: uint8
  Walker:
    # What its player asks for.
    wishX: float32
    wishZ: float32
    wantsJump: uint8
    # A kinematic body has no momentum of its own.
    velocityX: float32
    velocityY: float32
    velocityZ: float32
    facing: float32
    isGrounded: uint8
    nextThrowTick: uint32
  Crate:
    # Its place in `CRATES`.
    home: uint8
    isToppled: uint8
  Ball:
    endTick: uint32

singletons:
  Island:
    isBuilt: uint8
    # The sensor that throws things into the air.
    spring: uint32
    wrecker: uint32
    toppled: uint8
    rounds: uint16
    # When this round's first crate fell, and its latest.
    firstFallTick: uint32
    lastFallTick: uint32
    # The quickest round, or 0.
    bestTicks: uint32

playerResources:
  Player:
    walker: uint32

inputs:
  PlayerJoined:
    slot: uint8
  PlayerLeft:
    slot: uint8
  Walk:
    x: int8
    z: int8
  Jump: {}
  Throw: {}

heldInputs: [Walk]

filters:
  Visible:
    include: [Look, Transform3d]
  Walkers:
    include: [Walker]
  Crates:
    include: [Crate]
  Balls:
    include: [Ball]
