const WIDGETS = "a[href], button, input, label, select, summary, textarea";
const UNTYPED_INPUTS = ["button", "checkbox", "color", "file", "image", "radio", "reset", "submit"];

/** The link, button or field that an event is for, if any. A label stands for its field. */
export function widgetOf(event: Event): Element | undefined {
  const widget = event.composedPath().find((node) => node instanceof Element && node.matches(WIDGETS));
  return widget instanceof HTMLLabelElement ? (widget.control ?? widget) : (widget as Element | undefined);
}

/** Whether a key is going to a field that has its own use for letters or arrows. */
export function isTyping(event: KeyboardEvent): boolean {
  const [target] = event.composedPath();
  if (target instanceof HTMLInputElement) return !UNTYPED_INPUTS.includes(target.type);
  return target instanceof HTMLElement && (target.isContentEditable || target.matches("select, textarea"));
}
