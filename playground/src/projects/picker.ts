// The controls that say what is open: the list of games, the project's files, and the fields for `--game` and `--after`.

import { button, byId, element } from "../dom";
import type { Workspace } from "./workspace";

export function setUpPicker(workspace: Workspace): void {
  const picker = byId("picker", "select");
  const [game, after] = [byId("game", "input"), byId("after", "input")];

  function showProjects(): void {
    const seen = new Map<string, number>();
    const own = workspace.own().map(({ id, project }) => {
      const { name } = project.files[0];
      const count = (seen.get(name) ?? 0) + 1;
      seen.set(name, count);
      return { id, group: "Your games", title: count === 1 ? name : `${name} (${count})` };
    });
    const choices = [...own, ...EXAMPLES];
    const groups = [...new Set(choices.map(({ group }) => group))].map((label) => {
      const options = choices.filter(({ group }) => group === label).map(({ id, title }) => new Option(title, id));
      return Object.assign(element("optgroup", "", ...options), { label });
    });
    picker.replaceChildren(...groups);
    picker.value = workspace.id;
    byId("delete", "button").disabled = !workspace.isOwn;
  }

  function showFiles(): void {
    const hadFocus = byId("files").contains(document.activeElement);
    const tabs = workspace.project.files.map(({ name }) => {
      const tab = button(name, () => name !== workspace.project.open && workspace.openFile(name));
      tab.ariaPressed = String(name === workspace.project.open);
      return tab;
    });
    byId("files").replaceChildren(...tabs);
    if (hadFocus) tabs.find((tab) => tab.ariaPressed === "true")?.focus();
    document.title = `${workspace.project.open} · Ludex`;
  }

  function showStart(): void {
    [game.value, after.value] = [workspace.project.game, workspace.project.after];
  }

  /** Suggests the games that the text declares, with their parameters. The last is the one in use by default. */
  function suggestGames(): void {
    const heads = Array.from(
      workspace.file.text.matchAll(/^(?:game|model) +([^{\n]{1,200}?) *\{/gm),
      ([, head]) => head,
    );
    byId("games").replaceChildren(...heads.slice(-50).map((head) => new Option(head)));
    game.placeholder = heads.at(-1) ?? "";
  }

  picker.onchange = () => workspace.open(picker.value);
  game.onchange = after.onchange = () => workspace.setStart(game.value, after.value);
  workspace.on(["open", "list"], showProjects);
  workspace.on(["open"], showFiles);
  workspace.on(["open", "start"], showStart);
  workspace.on(["open", "text"], suggestGames);
  [showProjects, showFiles, showStart, suggestGames].forEach((show) => show());
}
