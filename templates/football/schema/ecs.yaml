projectName: Football
simulationType: physics2d

components:
  Footballer:
    # Even seats play for the left side, and odd seats for the right.
    seat: uint8
    # What its player or its bot asks for in this tick.
    runX: float32
    runY: float32
    # Until this tick, it kicks the ball if it can reach it.
    swingEndTick: uint32
    nextKickTick: uint32
    # How far its bot's aim is out, in metres.
    aimError: float32
  Goal:
    # The side that scores when the ball comes in.
    scorer: uint8

singletons:
  Fixture:
    phase: uint8
    phaseTicks: uint16
    playedTicks: uint16
    goals: uint8[2]
    lastScorer: uint8
    ball: uint32
  # Where the ball has lately been, newest first.
  Trail:
    x: float32[16]
    y: float32[16]
    count: uint8

playerResources:
  Seat:
    isHuman: uint8

inputs:
  PlayerJoined:
    slot: uint8
  PlayerLeft:
    slot: uint8
  Run:
    x: int8
    y: int8
    isKicking: uint8
  # A press of Kick. Unlike a held input it arrives exactly once, however short the tap.
  Kick: {}

heldInputs: [Run]

filters:
  Footballers:
    include: [Footballer, Transform2d]
