/** What the server adds to standard LSP: its commands and their results. */
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";

export const LANGUAGES = ["c", "cpp", "java"];

export const DOCUMENTS = [...LANGUAGES, "cuda-cpp"].flatMap((language) => [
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
  detail: string;
  range: Range;
}

export interface FileReport extends Graded {
  uri: string;
  /** Why the file was not analysed, or why it shows no findings. */
  reason: string | null;
  /** Worst first. */
  functions: FunctionReport[];
}

export interface ListEntry extends Graded {
  name: string;
  uri: string;
  range: Range;
  /** Why it is listed. */
  detail: string;
}

export interface Survey extends Graded {
  files: number;
  skipped: number;
  /** Why history had little or no part in ranking the hotspots. */
  note: string | null;
  hotspots: ListEntry[];
  functions: ListEntry[];
}

export interface ChangeReport {
  summary: string;
  worse: ListEntry[];
  better: ListEntry[];
}

export interface GradeExplanation {
  /** Of the function's name. */
  range: Range;
  text: string;
}

export interface Preview {
  title: string;
  /** False for code that an LLM wrote. */
  verified: boolean;
  notes: string[];
  /** The code that is moved or replaced in the current file. */
  ranges: Range[];
  grades: string[];
  files: { name: string; diff: string }[];
}

export interface Choice {
  title: string;
  plan: unknown;
  /** Null for a refactoring that takes no name. */
  name: string | null;
  prompt: string;
}

export interface ChoiceRequest {
  uri: string;
  choices: Choice[];
  chosen: number;
}

export interface ConfirmRequest {
  uri: string;
  previews: Preview[];
}

export interface CleanUpPlan {
  before: { name: string };
  steps: { name: string | null; defaultName: string | null; preview: Preview }[];
  obstacles: { message: string }[];
  preview: Preview;
  plan: unknown;
}

export function asRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
