/** A room or a world, bundled for `openLocal`. */
declare module "*?game" {
  const game: import("./local-game.js").BundledGame;
  export default game;
}
