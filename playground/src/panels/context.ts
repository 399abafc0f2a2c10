// What every panel works with.

import type { Workspace } from "../projects/workspace";
import type { Reveal } from "./log";
import type { Status } from "./status";
import type { Tabs } from "./tabs";

export interface Context {
  workspace: Workspace;
  status: Status;
  tabs: Tabs;
  /** Shows a place in the editor. */
  reveal: Reveal;
}
