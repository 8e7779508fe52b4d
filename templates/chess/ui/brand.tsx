import type { ReactNode } from "react";
import { LOBBY } from "./links.ts";
import { Piece } from "./piece.tsx";

export function Brand(): ReactNode {
  return (
    <a className="brand" href={LOBBY}>
      <Piece type="n" color="w" />
      Flagfall
    </a>
  );
}
