// Makes and finds elements. Strings always become text nodes, so nothing that a game says is read as markup.

import type { TextFile } from "./engine/protocol";

type Tags = HTMLElementTagNameMap;

export function element<Tag extends keyof Tags>(tag: Tag, className = "", ...children: (Node | string)[]): Tags[Tag] {
  const made = document.createElement(tag);
  if (className !== "") made.className = className;
  made.append(...children);
  return made;
}

export function button(label: string, act: () => unknown, className = ""): HTMLButtonElement {
  const made = element("button", className, label);
  made.type = "button";
  made.onclick = act;
  return made;
}

export function byId<Tag extends keyof Tags = "div">(id: string, tag?: Tag): Tags[Tag] {
  const found = document.getElementById(id);
  if (found === null || (tag !== undefined && found.localName !== tag)) throw new Error(`the page lacks #${id}`);
  return found as Tags[Tag];
}

export function onSubmit(id: string, act: () => unknown): void {
  byId(id, "form").onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}

/** Documentation, whose code stands in backquotes. */
export function prose(text: string): HTMLElement {
  return element(
    "p",
    "",
    ...text.split("`").map((part, place) => (place % 2 === 0 ? part : element("code", "", part))),
  );
}

export function download({ name, text }: TextFile): void {
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Shows a message above the page until it is dismissed. It replaces an earlier one on the same topic. */
export function notify(topic: string, message: string, ...actions: HTMLElement[]): void {
  dismiss(topic);
  const notice = element(
    "div",
    "notice",
    element("p", "", message),
    ...actions,
    button("Dismiss", () => dismiss(topic), "quiet"),
  );
  notice.dataset.topic = topic;
  byId("notices").append(notice);
}

export function dismiss(topic: string): void {
  [...byId("notices").querySelectorAll<HTMLElement>(".notice")]
    .find(({ dataset }) => dataset.topic === topic)
    ?.remove();
}
