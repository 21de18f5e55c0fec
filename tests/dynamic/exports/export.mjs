// Writes zod.jsonl: schemas as Zod exports them, each with a text to extract from.
// Needs `npm install zod zod-to-json-schema`.

import { writeFileSync } from "node:fs";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";

const Contact = z.object({
  name: z.string().min(1).describe("The full name."),
  email: z.email(),
  age: z.int().positive().max(150).optional(),
  phone: z.string().nullable(),
  role: z.enum(["admin", "member"]).default("member"),
});
const Category = z.object({
  name: z.string(),
  get children() {
    return z.array(Category).max(2).optional();
  },
});
const Command = z.discriminatedUnion("action", [
  z.object({ action: z.literal("move"), to: z.tuple([z.number(), z.number()]) }),
  z.object({ action: z.literal("say"), text: z.string() }),
]);
const Stock = z.object({
  day: z.iso.date(),
  counts: z.record(z.enum(["apples", "pears"]), z.int().nonnegative()),
  shop: z.intersection(z.looseObject({ city: z.string() }), z.looseObject({ open: z.boolean() })),
});
const Place = z3.object({ city: z3.string(), at: z3.tuple([z3.number(), z3.number()]) });
const Trip = z3.object({ from: Place, to: Place, seats: z3.union([z3.literal(1), z3.literal(2)]) });

const cases = {
  contact: [z.toJSONSchema(Contact), "Ana Reyes, 34, is an admin. Write to ana@example.com."],
  category: [z.toJSONSchema(Category), "The category Fruit has the subcategory Citrus."],
  command: [z.toJSONSchema(Command), "Move to 3, 4."],
  command_draft_7: [z.toJSONSchema(Command, { target: "draft-7" }), "Say good morning."],
  stock: [z.toJSONSchema(Stock), "On 2026-05-02 the Lyon shop was open, with 7 apples and 3 pears."],
  trip_zod_3: [zodToJsonSchema(Trip, "Trip"), "Two seats from Oslo (59.9, 10.7) to Bergen (60.4, 5.3)."],
};
const lines = Object.entries(cases).map(([name, [schema, input]]) => JSON.stringify({ name, input, schema }));
writeFileSync(new URL("zod.jsonl", import.meta.url), lines.join("\n") + "\n");
