import type { ReactNode } from "react";
import { Game } from "./game.tsx";
import { GAME_KEY } from "./links.ts";
import { Lobby } from "./lobby.tsx";

export function App(): ReactNode {
  return GAME_KEY === undefined ? <Lobby /> : <Game gameKey={GAME_KEY} />;
}
