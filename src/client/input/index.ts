export { type Button, type ButtonOptions, createButton } from "./button.ts";
export {
  explainProblem,
  type Problem,
  type ProblemOptions,
  showProblem,
  showStatus,
} from "./problems.ts";
export { createStick, type Stick, type StickKeys, type StickOptions, WASD_AND_ARROWS } from "./stick.ts";
export { openStorage, type PageStorage } from "./storage.ts";
