// What C gives the glue: its own functions, and the other bundles.
declare module 'gyre:*';

// Node's ports are emitters too.
interface MessagePort {
  on(type: string, listener: (value: any) => void): this;
  ref(): void;
  unref(): void;
}
