FROM node:22-slim AS build
WORKDIR /site
COPY . .
RUN npm ci && npm run build -- --standalone

FROM node:22-slim
WORKDIR /site
COPY --from=build --chown=node /site/.next/standalone .
USER node
# The image holds no private key, and needs none: it serves content/directory.json, which "botseal keys publish" writes.
ENV HOSTNAME=0.0.0.0 PORT=3000
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/api/health`).then((r) => process.exit(r.ok ? 0 : 1))"]
# The image also runs the proxy, given the keys and the database: node botseal.js proxy --listen 0.0.0.0
CMD ["node", "server.js"]
