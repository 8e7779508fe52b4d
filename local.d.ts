/** A room or a world, bundled for `openLocal`. */
declare module "*?game" {
  const game: import("tickwork/local").LocalGame;
  export default game;
}
