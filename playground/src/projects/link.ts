// A project in the fragment of a link, which no server sees: `#game=FORMAT.DATA`.
//
// The data are JSON, compressed by zlib, in URL-safe Base64. zlib's checksum tells if a link was cut or changed.

import { FORMAT, MOST_BYTES, type Project, Unreadable, checkFormat, readProject } from "./project";

export const LINK_START = "#game=";
const MOST_CHARACTERS = 64_000;
const MOST_FILES = 100;

/** There is none if the project is too large. */
export async function writeLink({ files, open, game, after }: Project): Promise<string | undefined> {
  const json = new Blob([JSON.stringify({ files, open, game, after })]);
  const bytes = new Uint8Array(
    await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer(),
  );
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const fragment = `${LINK_START}${FORMAT}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  return json.size <= MOST_BYTES && files.length <= MOST_FILES && fragment.length <= MOST_CHARACTERS
    ? fragment
    : undefined;
}

export async function readLink(fragment: string): Promise<Project> {
  const project = readProject(await unpack(fragment));
  if (project.files.length > MOST_FILES) throw new Unreadable(`holds more than the limit of ${MOST_FILES} files`);
  return project;
}

async function unpack(fragment: string): Promise<unknown> {
  if (fragment.length > MOST_CHARACTERS)
    throw new Unreadable(`is longer than the limit of ${MOST_CHARACTERS.toLocaleString("en")} characters`);
  // A full stop after the data is the end of the sentence that the link stood in.
  const [format, data = ""] = fragment.slice(LINK_START.length).split(".");
  checkFormat(Number(format));
  let size = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      size += chunk.length;
      if (size > MOST_BYTES) next.error();
      else next.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(data.replaceAll("-", "+").replaceAll("_", "/")), (letter) =>
      letter.charCodeAt(0),
    );
    return await new Response(
      new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limiter),
    ).json();
  } catch {
    throw new Unreadable(
      size > MOST_BYTES ? `holds more than the limit of ${MOST_BYTES >> 20} MiB` : "is damaged, or has been cut short",
    );
  }
}
