// The ways in which games come and go: new ones, files and links.

import { byId, dismiss, download, notify } from "../dom";
import { Engine } from "../engine/engine";
import { attempt } from "../engine/failure";
import type { Diagnostic, News, TextFile } from "../engine/protocol";
import { LINK_START, readLink, writeLink } from "./link";
import { MOST_BYTES, Unreadable, fileName, projectOf, stem, withLineFeeds } from "./project";
import type { Workspace } from "./workspace";

const NEW_GAME = `/// Take one or two coins. Whoever takes the last one wins.
game Coins(start = 7) {
  players alice, bob
  var coins: 0..=start = start

  move take(n in 1..=2) when n <= coins { coins -= n }
  win(p) when stuck and mover != p
}
`;

const decoder = new Engine();

/** Ludex decodes them, so that each reads as it does for the command. Those that it refuses are left out. */
async function readFiles(chosen: File[]): Promise<TextFile[]> {
  const files: TextFile[] = [];
  for (const file of chosen) {
    const name = fileName(file.name);
    const topic = `file ${name}`;
    const complain = ({ text, place }: Diagnostic) => {
      const lines = text.split("\n").filter((line, number) => number === 0 || /^\s*=/.test(line));
      notify(
        topic,
        (place ? `${name}, line ${place.line}: ` : "") +
          lines.map((line) => line.replace(/^\s*(=|error:|warning:) /, "")).join("; "),
      );
    };
    dismiss(topic);
    if (file.size > MOST_BYTES) {
      notify(
        topic,
        `${name} is larger than the playground's limit of ${MOST_BYTES >> 20} MiB. The ludex command can open it.`,
      );
      continue;
    }
    const buffer = await file.arrayBuffer().catch(() => notify(topic, `${name} could not be read. Is it a folder?`));
    if (!buffer) continue;
    const listen = (news: News) => news.event === "diagnostic" && complain(news.diagnostic);
    const decode = () =>
      decoder.edit("decode", { file: name, bytes: [...new Uint8Array(buffer)] }, { files: [], listen });
    await attempt(
      async () => files.push({ name, text: withLineFeeds(await decode()) }),
      (failure) => complain(failure.diagnostics[0]),
    );
  }
  return files;
}

/** Both lists, with a number in each name that is taken. */
function joined(present: TextFile[], added: TextFile[]): TextFile[] {
  const all = [...present];
  for (const { name, text } of added) {
    let free = name;
    for (let number = 2; all.some((file) => file.name === free); number++)
      free = `${stem(name)}-${number}${name.slice(stem(name).length)}`;
    all.push({ name: free, text });
  }
  return all;
}

export function setUpFiles(workspace: Workspace): void {
  async function open(chosen: File[]): Promise<void> {
    const files = joined([], await readFiles(chosen));
    // The file to show is one that no other imports.
    const isImported = ({ name }: TextFile) => Number(files.some(({ text }) => text.includes(`import "${name}"`)));
    if (files.length > 0)
      workspace.adopt(projectOf(files.toSorted((one, other) => isImported(one) - isImported(other))));
  }

  async function add(chosen: File[]): Promise<void> {
    const files = await readFiles(chosen);
    if (files.length > 0) workspace.setFiles(joined(workspace.project.files, files), workspace.project.open);
  }

  function choose(take: (chosen: File[]) => Promise<void>): void {
    const chooser = byId("chooser", "input");
    chooser.value = "";
    chooser.onchange = () => take([...(chooser.files ?? [])]);
    chooser.click();
  }

  function rename(): void {
    const { file, project } = workspace;
    const name = fileName(prompt("The file's new name:", file.name) || file.name);
    if (name === file.name) return;
    if (project.files.some((other) => other.name === name))
      notify("rename", `This game has a file called ${name} already.`);
    else
      workspace.setFiles(
        project.files.map((other) => (other === file ? { name, text: file.text } : other)),
        name,
      );
  }

  async function share(): Promise<void> {
    const fragment = await writeLink(workspace.project);
    if (fragment === undefined)
      return notify("link", "This game is too large for a link. Download it, and send the file.");
    const field = byId("link", "input");
    field.value = new URL(fragment, location.href).href;
    byId("copied").textContent = "";
    byId("sharing", "dialog").showModal();
    field.select();
  }

  async function copyLink(): Promise<void> {
    const field = byId("link", "input");
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      byId("copied").textContent = "Copied.";
    } catch {
      byId("copied").textContent = "The browser would not copy it. It is selected, for you to copy.";
    }
  }

  byId("new").onclick = () => workspace.adopt(projectOf([{ name: "coins.game", text: NEW_GAME }]));
  byId("open").onclick = () => choose(open);
  byId("add").onclick = () => choose(add);
  byId("rename").onclick = rename;
  byId("download").onclick = () => download(workspace.file);
  byId("share").onclick = share;
  byId("copy").onclick = copyLink;
  byId("delete").onclick = () => confirm(`Delete ${workspace.file.name} from this browser?`) && workspace.deleteFile();

  // Left alone, the browser would leave the page for a dropped file, and the editor would paste it into the text.
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") void open([...event.dataTransfer.files]);
  };
  addEventListener("dragover", onDrag, { capture: true });
  addEventListener("drop", onDrag, { capture: true });
}

/** Opens the game in the page's address, if it has one, as a project of its own. */
export async function followLink(workspace: Workspace): Promise<void> {
  const fragment = location.hash;
  if (!fragment.startsWith(LINK_START)) return;
  dismiss("link");
  try {
    workspace.adopt(await readLink(fragment));
  } catch (thrown) {
    if (!(thrown instanceof Unreadable)) throw thrown;
    notify("link", `The link cannot be opened, because it ${thrown.message}.`);
  }
  // Otherwise a reload would go back to the link's text.
  history.replaceState(null, "", location.pathname + location.search);
}
