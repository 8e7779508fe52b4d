projectName: Arena

components:
  Body:
    x: float32
    y: float32
    vx: float32
    vy: float32
  # One for each seat, for ever. A wreck is a ship with no health.
  Ship:
    seat: uint8
    health: uint8
    aim: float32
    weapon: uint8
    lives: uint16
    spawnTick: uint32
    fireTick: uint32
    dashTick: uint32
    weaponEndTick: uint32
  # What a ship's pilot, player or bot, wants this tick.
  Helm:
    moveX: float32
    moveY: float32
    isFiring: uint8
    isDashing: uint8
  Bullet:
    seat: uint8
    weapon: uint8
    endTick: uint32
  Pickup:
    kind: uint8

singletons:
  Round:
    number: uint16
    phase: uint8
    endTick: uint32
  # How the last round ended, by seat. A join clears a seat, so the podium needs its own copy.
  Result:
    score: uint16[8]
    kills: uint16[8]

playerResources:
  Seat:
    isHuman: uint8
    score: uint16
    kills: uint16
    # The last round that this pilot finished, which is 0 for a newcomer.
    finishedRound: uint16

inputs:
  PlayerJoined:
    slot: uint8
  PlayerLeft:
    slot: uint8
  # Small whole numbers travel in fewer bytes, and change less often, than floats.
  Steer:
    moveX: int8
    moveY: int8
    aim: int16
    isFiring: uint8
  Dash: {}

heldInputs: [Steer]

filters:
  Ships:
    include: [Body, Ship, Helm]
  Bullets:
    include: [Body, Bullet]
  Pickups:
    include: [Body, Pickup]
