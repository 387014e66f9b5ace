// The build takes hmac.js from the bridge's live page, which answers the same challenge.
export function answerTo(nonce: string, key: string): string;
