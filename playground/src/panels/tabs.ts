// The tabs. On a narrow screen the source has one too, and on a wide one it always stands beside them.

import { byId } from "../dom";

export type Tab = "source" | "play" | "solve" | "picture" | "repl" | "tutorial";

const narrow = matchMedia("(max-width: 56rem)");

export class Tabs {
  private tabs = [...byId("tabs").querySelectorAll("button")];
  private listeners = new Map<Tab, () => void>();
  private selected: Tab = "play";

  constructor() {
    const nameOf = (tab: HTMLElement) => tab.getAttribute("aria-controls") as Tab;
    this.tabs.forEach((tab) => (tab.onclick = () => this.select(nameOf(tab))));
    byId("tabs").onkeydown = (event) => {
      const shown = this.tabs.filter((tab) => narrow.matches || nameOf(tab) !== "source");
      const place = shown.findIndex((tab) => tab === event.target);
      const wanted = { ArrowLeft: place - 1, ArrowRight: (place + 1) % shown.length, Home: 0, End: -1 }[event.key];
      if (wanted === undefined) return;
      event.preventDefault();
      shown.at(wanted)?.focus();
      shown.at(wanted)?.click();
    };
    narrow.onchange = () => this.selected === "source" && this.select("play");
  }

  isShown(tab: Tab): boolean {
    return this.selected === tab;
  }

  /** The listener is called whenever the tab is selected. */
  onShow(tab: Tab, listener: () => void): void {
    this.listeners.set(tab, listener);
  }

  select(name: Tab): void {
    if (name === "source" && !narrow.matches) return;
    const focused = document.activeElement;
    document.body.dataset.tab = this.selected = name;
    for (const tab of this.tabs) {
      const isSelected = tab.getAttribute("aria-controls") === name;
      tab.ariaSelected = String(isSelected);
      tab.tabIndex = isSelected ? 0 : -1;
    }
    if (focused && !focused.checkVisibility({ visibilityProperty: true })) byId(`${name}-tab`).focus();
    this.listeners.get(name)?.();
  }
}
