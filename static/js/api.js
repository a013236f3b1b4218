const reference = document.getElementById("api-reference");
SwaggerUIBundle({ domNode: reference, url: reference.dataset.schema, validatorUrl: null });
