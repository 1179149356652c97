import type { Command } from 'commander';
import { createProgram } from './program.js';

const INTRODUCTION = `# Commands

Every command, as its \`--help\` gives it. [The command line](command-line.md) says what they have in common. This page is
generated from the program.`;

/** The text of docs/commands.md. */
export function commandReference(): string {
  return `${[INTRODUCTION, ...createProgram().commands.flatMap((command) => sectionsFor(command, ''))].join('\n\n')}\n`;
}

function sectionsFor(command: Command, parents: string): string[] {
  const name = parents + command.name();
  if (command.commands.length > 0) return command.commands.flatMap((each) => sectionsFor(each, `${name} `));
  const help = command.createHelp();
  const lines = [
    ...help.visibleArguments(command).map((each) => [each.name(), help.argumentDescription(each)] as const),
    ...command.options.map((each) => [each.flags, help.optionDescription(each)] as const),
  ].map(([term, meaning]) => `- \`${term}\`: ${plain(meaning)}`);
  const usage = `\`millrace ${name} ${command.usage().replace('[options]', '').trim()}`.trim();
  return [`## ${name}`, `${usage}\`: ${plain(command.description())}.`, lines.join('\n')].filter(Boolean);
}

function plain(text: string): string {
  return text.replace(/[*_<]/g, '\\$&');
}
