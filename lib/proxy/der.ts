// The little of ASN.1's Distinguished Encoding Rules that a leaf certificate needs.

export const TAG = {
  integer: 0x02,
  bitString: 0x03,
  octetString: 0x04,
  objectIdentifier: 0x06,
  utcTime: 0x17,
  generalizedTime: 0x18,
  sequence: 0x30,
} as const;

/** Encodes one value of up to 64 KiB. */
export function encode(tag: number, ...parts: Uint8Array[]): Buffer<ArrayBuffer> {
  const content = Buffer.concat(parts);
  const { length } = content;
  const lengthBytes =
    length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length];
  return Buffer.concat([Buffer.of(tag, ...lengthBytes), content]);
}

export function sequence(...values: Uint8Array[]): Buffer<ArrayBuffer> {
  return encode(TAG.sequence, ...values);
}

/** RFC 5280 wants a year of two digits until 2049, and of four from then on. */
export function time(date: Date): Buffer<ArrayBuffer> {
  const text = date.toISOString().replace(/[-:T]|\.\d+/g, "");
  return date.getUTCFullYear() < 2050
    ? encode(TAG.utcTime, Buffer.from(text.slice(2)))
    : encode(TAG.generalizedTime, Buffer.from(text));
}
