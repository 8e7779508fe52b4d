import { watchKeys } from "./keys.ts";
import { type MouseButton, watchPointers } from "./pointers.ts";

export interface ButtonOptions {
  /** Keys that press it, by `KeyboardEvent.code`, such as `"Space"` or `"KeyF"`. */
  readonly keys?: readonly string[];
  /** What a finger or the mouse presses on the screen, unless it is `disabled`. */
  readonly element?: HTMLElement;
  /** A mouse button that presses it anywhere over `area`. Default: the left. Fingers do not count. */
  readonly mouse?: { readonly area: HTMLElement; readonly button?: MouseButton };
  /** Called once for each press, as it begins. */
  readonly onPress?: () => void;
  /** Called when `isDown` changes. */
  readonly onChange?: (isDown: boolean) => void;
}

export interface Button {
  /** Whether any of its keys or pointers holds it now. */
  readonly isDown: boolean;
  /**
   * Whether it is down, or has been pressed since the last call. So a tap between two ticks still counts.
   * @example client.drainInputs(() => client.send({ isKicking: kick.read() }));
   */
  read(): boolean;
  /**
   * Lets go, and stops listening.
   * @example useEffect(() => createButton({ keys: ["KeyM"], onPress: mute }).dispose, []);
   */
  dispose(): void;
}

/**
 * One action, pressed by keys, a button on the screen or the mouse. It loses no press, and never sticks.
 * @example createButton({ keys: ["Space"], element: dashButton, onPress: () => client.sendEvent("dash") });
 */
export function createButton({ keys = [], element, mouse, onPress, onChange }: ButtonOptions): Button {
  const listening = new AbortController();
  const { signal } = listening;
  const holders: { readonly size: number }[] = [watchKeys(keys, update, signal)];
  let isDown = false;
  let hasUnreadPress = false;

  function update(isPress: boolean): void {
    const wasDown = isDown;
    isDown = !signal.aborted && holders.some(({ size }) => size > 0);
    hasUnreadPress ||= isPress;
    if (isPress) onPress?.();
    if (isDown === wasDown) return;
    element?.toggleAttribute("data-down", isDown);
    onChange?.(isDown);
  }

  if (element) {
    // A disabled button gets no clicks, but it does get pointer events.
    const accepts = (_event: PointerEvent, isPress: boolean): boolean =>
      isPress && !element.matches(":disabled");
    holders.push(watchPointers(element, { accepts, onChange: update }, signal));
    // A click with no pointer behind it is from the keyboard or a screen reader.
    element.addEventListener("click", ({ detail }) => detail === 0 && update(true), { signal });
  }
  if (mouse) {
    const accepts = ({ pointerType }: PointerEvent): boolean => pointerType === "mouse";
    holders.push(watchPointers(mouse.area, { button: mouse.button, accepts, onChange: update }, signal));
  }

  return {
    get isDown() {
      return isDown;
    },
    read() {
      const wasPressed = hasUnreadPress;
      hasUnreadPress = false;
      return isDown || wasPressed;
    },
    dispose() {
      listening.abort();
      hasUnreadPress = false;
      update(false);
    },
  };
}
