// The package's engine, which also answers the page's own requests.
import type { Response } from 'reloop';
import { Engine } from '../../../package/dist/engine.js';
import type { Subject } from '../inspection';

let engine: Engine | undefined;

export async function request(command: string, input: Subject['input'], options: object, view?: object): Promise<Response> {
  engine ??= await Engine.load(); // so a fetch that failed is tried again
  return engine.answer({ command, options, view }, input);
}

export async function ask<Answer>(name: string, subject: Subject, wanted?: Record<'document' | 'steps' | 'javascript', boolean>): Promise<Answer> {
  const { input, options, stage } = subject;
  return (await request(`page/${name}`, input, { ...options, function: subject.function }, { stage, ...wanted })).output as Answer;
}
