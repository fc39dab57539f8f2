"""A made-up shop in Flask."""

import os
import sqlite3
import uuid

from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect(os.environ["DATABASE"], check_same_thread=False)
db.row_factory = sqlite3.Row


@app.get("/items")
def list_items():
    return [dict(row) for row in db.execute("SELECT * FROM items ORDER BY name")]


@app.post("/orders")
def place_order():
    wanted = request.get_json()
    item = db.execute("SELECT * FROM items WHERE name = ?", [wanted["item"]]).fetchone()
    if item is None:
        return {"error": "no such item"}, 422
    count = wanted["count"]
    if count > item["stock"]:
        return {"error": f"only {item['stock']} left"}, 409
    price = count * item["cents"]
    discount = price // 10 if count >= 10 else 0
    key = str(uuid.uuid4())
    with db:
        db.execute("UPDATE items SET stock = stock - ? WHERE name = ?", [count, item["name"]])
        db.execute(
            "INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [key, item["name"], count, discount, price - discount, wanted.get("follows")],
        )
    return show_order(key), 201, {"Location": f"/orders/{key}"}


@app.get("/orders/<key>")
def show_order(key):
    query = "SELECT id, item, count, total, follows FROM orders WHERE id = ?"
    order = db.execute(query, [key]).fetchone()
    return dict(order) if order else ({"error": "no such order"}, 404)
