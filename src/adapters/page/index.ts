/// <reference path="../../../local.d.ts" preserve="true" />
export type { LocalGame } from "./local-game.ts";
export {
  deleteSave,
  type Local,
  type LocalConnectOptions,
  type LocalOptions,
  openLocal,
} from "./open-local.ts";
