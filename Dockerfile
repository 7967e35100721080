FROM python:3.14-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/shop \
    && /opt/shop/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.14-slim
RUN useradd --uid 10001 --create-home shop \
    && install --directory --owner shop --mode 700 /var/lib/shop
COPY --from=build /opt/shop /opt/shop
ENV PATH=/opt/shop/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    SHOP_DATA_DIR=/var/lib/shop
USER 10001
WORKDIR /home/shop
VOLUME /var/lib/shop
EXPOSE 8000
CMD ["shop", "serve", "--host", "0.0.0.0"]
