# The world that the examples in doc comments are written for.
projectName: Sample

components:
  Position:
    x: float32
    y: float32
  Velocity:
    x: float32
    y: float32
  Label:
    text: uint8[16]
  Cloaked: {}

singletons:
  Round:
    number: uint8
    isOver: uint8

playerResources:
  Player:
    gold: uint32
    order: uint32
    ship: uint32

inputs:
  Respawn:
    slot: uint8
  Buy:
    id: uint32
  Shoot:
    angle: float32

serverEvents: [Respawn, Buy]

filters:
  Moving:
    include: [Position, Velocity]
