import type { ReactElement } from "react";

const PATHS = {
  logo: "M3 13V9M8 13V3M13 13V6",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  forward: "M4 4l5 4-5 4zM12 4v8",
  back: "M12 4L7 8l5 4zM4 4v8",
  again: "M13 8a5 5 0 1 1-1.6-3.7M12 2v3H9",
  save: "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10",
  add: "M8 3.5v9M3.5 8h9",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  fold: "M6.5 4.5L10 8l-3.5 3.5",
};

export function Icon({ name }: { readonly name: keyof typeof PATHS }): ReactElement {
  return (
    <svg className={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export interface IconButtonProps {
  readonly icon: keyof typeof PATHS;
  readonly label: string;
  readonly shortcut?: string;
  readonly disabled?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, shortcut, ...rest }: IconButtonProps): ReactElement {
  return (
    <button
      type="button"
      className="square"
      aria-label={label}
      title={shortcut ? `${label} (${shortcut})` : label}
      {...rest}
    >
      <Icon name={icon} />
    </button>
  );
}
