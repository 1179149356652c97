import type { Mistake, Names } from '../src/editor/protocol.js';

interface Answers {
  names: Names;
  check: { mistakes: Mistake[] };
  preview: { html: string };
}

/** Asks about one expression, with its tab's form as it stands. Rejects if `signal` is aborted before the answer is read. */
export async function ask<Question extends keyof Answers>(
  question: Question,
  textarea: HTMLTextAreaElement,
  signal: AbortSignal,
): Promise<Answers[Question]> {
  const { form, name } = textarea;
  if (!form?.dataset.url) throw new Error('The expression is in no tab');
  const body = new URLSearchParams([...new FormData(form)] as string[][]);
  const namesakes = [...form.querySelectorAll('textarea')].filter((each) => each.name === name);
  body.set('_control', name);
  body.set('_row', String(namesakes.indexOf(textarea)));
  if (textarea.dataset.template) body.set('_template', textarea.dataset.template);
  const token = document.querySelector<HTMLMetaElement>('meta[name="csrf-token"]')?.content ?? '';
  const response = await fetch(`${form.dataset.url}/expression/${question}`, {
    method: 'POST',
    body,
    headers: { 'X-CSRF-Token': token, 'HX-Request': 'true' },
    signal,
  });
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  const answer = (await response.json()) as Answers[Question];
  signal.throwIfAborted();
  return answer;
}
