import type { MessageStructureObject } from 'imapflow';

/** An attachment, as the message's structure describes it. */
export interface Part {
  /** Its number in the message, such as `2.1`. */
  readonly part: string;
  readonly name: string;
  readonly contentId: string | undefined;
  readonly inline: boolean;
  /** A picture in the text, such as a signature's logo. */
  readonly isEmbedded: boolean;
}

const SIGNATURE = /^application\/(x-)?(pkcs7|pgp)-signature$/;

/**
 * Whatever has a file name, or is not the message's text, also inside a forwarded message. Some programs send a CSV
 * file as inline plain text, which only its name tells from the message's own.
 */
export function attachmentsOf(node: MessageStructureObject, isRelated = false): Part[] {
  const { type, part = '1', disposition, childNodes } = node;
  if (type === 'message/rfc822' && childNodes?.[0]) {
    const [inner] = childNodes;
    return attachmentsOf(inner.childNodes && inner.type !== 'message/rfc822' ? inner : { ...inner, part: `${part}.1` });
  }
  if (childNodes) return childNodes.flatMap((child) => attachmentsOf(child, type === 'multipart/related'));
  const name = node.dispositionParameters?.filename || node.parameters?.name;
  const isText = /^(text|multipart|message)\//.test(type) && type !== 'text/csv';
  if (SIGNATURE.test(type) || (isText && !name && disposition !== 'attachment')) return [];
  const contentId = node.id?.trim().replace(/^<|>$/g, '');
  const inline = disposition === 'inline' || (isRelated && disposition !== 'attachment');
  const isEmbedded = inline && contentId !== undefined && type.startsWith('image/');
  return [
    { part, name: name || `attachment-${part}.${type.split(/[/+]/)[1] ?? 'bin'}`, contentId, inline, isEmbedded },
  ];
}
