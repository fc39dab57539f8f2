import json
import sys
from urllib.request import Request, urlopen

body = {"model": "small", "image": "ab" * 3000}
keys = sorted(body, reverse=sys.argv[1] == "rewrite")
data = json.dumps({key: body[key] for key in keys}).encode()
headers = {"Content-Type": "application/json", "Authorization": "Bearer made-up-key"}
with urlopen(Request("http://ocr.example.invalid/read?b=2&a=1", data, headers)) as response:
    print(response.read().decode())
