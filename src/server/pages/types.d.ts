// The shapes that the server sends to the teacher's page, for the type checker only.

export interface Lesson {
  id: string;
  title: string;
  date: string | null;
  state: "running" | "ended" | "imported";
  messages?: number;
}

export interface Room {
  lesson: Lesson | null;
  code: string;
  paused: boolean;
  locked: boolean;
  hold: boolean;
  seats: number;
  muted: string[];
  blocked_words: string[];
  model: string;
  labels: string[];
  signals: string[];
}

export interface Banner {
  state: string;
  active: number;
  alert: { senders: number; active: number; window: number; baseline: number } | null;
  others: { concern: string; senders: number }[];
}

export interface Summary {
  elapsed: number;
  banner: Banner;
  joined: number;
  senders: number;
  messages: number;
  mood: Record<string, number>;
  emotions: Record<string, number>;
  open_questions: number;
  questions: { sequence: number; text: string; time: number | null; senders: number }[];
  fault: string | null;
}

export interface Message {
  sequence: number;
  time: number | null;
  author: string | null;
  pieces: string[];
  label: string;
  signals: string[];
  corrected: boolean;
  tap: boolean;
  hidden: boolean;
  held: boolean;
}
