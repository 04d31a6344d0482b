/** What the server adds to standard LSP: its commands and their results. */
import type { Range } from "vscode-languageclient/node";

export const LANGUAGES = ["c", "cpp", "java"];

export const DOCUMENTS = LANGUAGES.flatMap((language) => [
  { language, scheme: "file" },
  { language, scheme: "untitled" },
]);

export interface Graded {
  /** Null when the code was not analysed. */
  grade: string | null;
  label: string;
}

export interface FunctionReport extends Graded {
  name: string;
  complexity: number;
  cognitiveComplexity: number | null;
  findings: number;
  lines: number;
  range: Range;
}

export interface FileReport extends Graded {
  uri: string;
  /** Why the file was not analysed, or why it shows no findings. */
  reason: string | null;
  /** Worst first. */
  functions: FunctionReport[];
}

export interface WorkspaceReport extends Graded {
  files: number;
  skipped: number;
  functions: (FunctionReport & { uri: string })[];
}

export interface NameRequest {
  plan: unknown;
  name: string;
  prompt: string;
}
