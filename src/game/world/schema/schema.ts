/** The typed array that stores each field type. */
export const ARRAY_OF_TYPE = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
} as const;

/** The type of a field, or of each element of an array field. */
export type FieldType = keyof typeof ARRAY_OF_TYPE;

/** An array of any field type. */
export type FieldArray = InstanceType<(typeof ARRAY_OF_TYPE)[FieldType]>;

/** The most components that a schema may declare. */
export const MAX_COMPONENTS = 256;

/** The inputs that the server emits by itself, if the schema declares them. */
export const PLAYER_JOINED = "PlayerJoined";
export const PLAYER_LEFT = "PlayerLeft";
export const ROOM_OPENED = "RoomOpened";
export const ROOM_CLOSING = "RoomClosing";
export const TRANSFER_FAILED = "TransferFailed";
export const BUILT_IN_EVENTS: readonly string[] = [
  PLAYER_JOINED,
  PLAYER_LEFT,
  ROOM_OPENED,
  ROOM_CLOSING,
  TRANSFER_FAILED,
];

/** The size of the bytes that stand for a player's id. */
export const PLAYER_ID_BYTES = 16;

/** One named number, or fixed array of numbers. */
export interface FieldSchema {
  readonly name: string;
  readonly type: FieldType;
  /** Present for an array field. */
  readonly length?: number;
}

/** A component, singleton or player resource. */
export interface StructSchema {
  readonly name: string;
  readonly fields: readonly FieldSchema[];
  /** Who may see it under state sync; everyone when absent. */
  readonly visibility?: "owner" | "server";
}

/** A message that systems read. */
export interface InputSchema {
  readonly name: string;
  readonly fields: readonly FieldSchema[];
  readonly lane: "held" | "discrete" | "server";
}

/** The entities that have every component in `include` and none in `exclude`. */
export interface FilterSchema {
  readonly name: string;
  readonly include: readonly string[];
  readonly exclude: readonly string[];
}

/** The physics engines that a schema can ask for. */
export const SIMULATION_TYPES = ["physics2d", "physics3d"] as const;

/** One of them. It is also the name of its entry, after `tickwork/`. */
export type SimulationType = (typeof SIMULATION_TYPES)[number];

/** A checked `ecs.yaml` as plain data. Generated code, saves and snapshots all carry it. */
export interface WorldSchema {
  readonly components: readonly StructSchema[];
  readonly singletons: readonly StructSchema[];
  readonly playerResources: readonly StructSchema[];
  readonly inputs: readonly InputSchema[];
  readonly filters: readonly FilterSchema[];
  readonly simulationType?: SimulationType;
  /** Earlier names of structs (`Name`) and fields (`Name.field`), each with its name now. */
  readonly renamed?: Readonly<Record<string, string>>;
  /** The structs and fields whose data may be lost when a saved world is carried over. */
  readonly dropped?: readonly string[];
}

/** A generated class. Names, unlike identities, hold across realms and reloads. */
export interface SchemaNamed {
  readonly schemaName: string;
}
