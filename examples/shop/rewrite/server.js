// The made-up shop again, in Node.
const { randomUUID } = require("node:crypto");
const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const { Database } = require("node-sqlite3-wasm");

const db = new Database(process.env.DATABASE);

function placeOrder({ item: name, count, follows = null }) {
  const item = db.get("SELECT * FROM items WHERE name = ?", name);
  if (!item) return [422, { error: "no such item" }];
  if (count > item.stock) return [409, { error: `only ${item.stock} left` }];
  const price = count * item.cents;
  const discount = count >= 10 ? Math.floor(price / 10) : 0;
  const id = randomUUID();
  const row = [id, name, count, discount, price - discount, follows];
  db.exec("BEGIN");
  db.run("UPDATE items SET stock = stock - ? WHERE name = ?", [count, name]);
  db.run("INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, ?)", row);
  db.exec("COMMIT");
  return [201, findOrder(id), { Location: `/orders/${id}` }];
}

function findOrder(id) {
  return db.get("SELECT id, item, count, total, follows FROM orders WHERE id = ?", id);
}

async function answer(request) {
  const route = `${request.method} ${request.url}`;
  if (route === "GET /items") return [200, db.all("SELECT * FROM items ORDER BY name")];
  if (route === "POST /orders") return placeOrder(await json(request));
  const order = findOrder(route.replace("GET /orders/", ""));
  return order ? [200, order] : [404, { error: "no such order" }];
}

function failure(error) {
  console.error(error);
  return [500, { error: "something went wrong" }];
}

createServer(async (request, response) => {
  const [status, body, headers] = await answer(request).catch(failure);
  response.writeHead(status, { "Content-Type": "application/json; charset=utf-8", ...headers });
  response.end(JSON.stringify(body));
}).listen(process.env.PORT, "127.0.0.1");
