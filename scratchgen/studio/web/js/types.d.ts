/** New HTML for the elements with these `data-part` names. Python has escaped it. */
type Parts = Record<string, string>;

/** A job for Python, such as `invent.sketch`, with the page's controls and chosen files. */
interface Job {
  job: string;
  fields: Record<string, string>;
  files: Record<string, File>;
}

interface Progress {
  doing: string;
  share: number | null;
  parts: Parts;
}

interface Reply {
  problem?: string;
  notes?: string;
  parts?: Parts;
  values?: Record<string, string>;
  download?: string | null;
  content?: Uint8Array<ArrayBuffer>;
  stopped?: boolean;
}

type FromWorker = { progress: Progress } | { reply: Reply } | { crash: string };

/** Only workers have it, and these scripts are checked against a page's names. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}
