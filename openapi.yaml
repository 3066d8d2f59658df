openapi: 3.1.0
info:
  title: Composight
  summary: Tag photos with compositions, and find photos from such words.
  version: 0.1.0
paths:
  /v1/search:
    get:
      tags:
      - search
      summary: Search
      description: The images that best match a text, such as `red wallet not striped`.
      operationId: search
      parameters:
      - name: facet_by
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          maxItems: 64
          description: Count the matches' values of these metadata fields.
          title: Facet By
        description: Count the matches' values of these metadata fields.
      - name: q
        in: query
        required: false
        schema:
          type: string
          maxLength: 500
          description: Words in any order. `not`, `without` or `-` before a word excludes it.
          default: ''
          title: Q
        description: Words in any order. `not`, `without` or `-` before a word excludes it.
      - name: top_k
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 5
          title: Top K
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 10000
          default: 0
          title: Offset
      - name: min_score
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: 'null'
          description: Leave out hits whose `score` is lower, and count those that are left as the matches.
          title: Min Score
        description: Leave out hits whose `score` is lower, and count those that are left as the matches.
      - name: explain
        in: query
        required: false
        schema:
          type: boolean
          description: Give each hit its `parts`.
          default: false
          title: Explain
        description: Give each hit its `parts`.
      - name: facets
        in: query
        required: false
        schema:
          type: boolean
          description: Count the words of the matches.
          default: false
          title: Facets
        description: Count the words of the matches.
      - name: sort
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: 'List the matches by a metadata field: `price` rises and `-price` falls.


            `newest` and `oldest` go by when an image was added.'
          title: Sort
        description: 'List the matches by a metadata field: `price` rises and `-price` falls.


          `newest` and `oldest` go by when an image was added.'
      - name: group_by
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Give only the first hit for each value of this metadata field.
          title: Group By
        description: Give only the first hit for each value of this metadata field.
      - name: filter
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 32768
          - type: 'null'
          description: A `Filter`, as JSON.
          examples:
          - '{"metadata": {"price": {"lt": 50}}}'
          title: Filter
        description: A `Filter`, as JSON.
      - name: with_attribute
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          maxItems: 64
          description: More of the filter's `attributes`.
          title: With Attribute
        description: More of the filter's `attributes`.
      - name: with_object
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          maxItems: 64
          description: More of the filter's `objects`.
          title: With Object
        description: More of the filter's `objects`.
      - name: box
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 200
          - type: 'null'
          description: 'Search for the object in this part of the photo: left, top, right and bottom,
            from 0 to 1.'
          examples:
          - 0.1,0.2,0.5,0.9
          title: Box
        description: 'Search for the object in this part of the photo: left, top, right and bottom, from
          0 to 1.'
      - name: like
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1024
          - type: 'null'
          description: The id of an image to start from; `q` then says what to change.
          title: Like
        description: The id of an image to start from; `q` then says what to change.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SearchResults'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    post:
      tags:
      - search
      summary: Search Structured
      description: A search as JSON, whose words may be taken apart. Without words, it lists what is kept.
      operationId: search_structured
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SearchRequest'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SearchResults'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/search/photo:
    post:
      tags:
      - search
      summary: Search By Photo
      description: Images like an uploaded photo, changed as `q` says. The photo is not stored.
      operationId: search_by_photo
      parameters:
      - name: facet_by
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          maxItems: 64
          description: Count the matches' values of these metadata fields.
          title: Facet By
        description: Count the matches' values of these metadata fields.
      - name: q
        in: query
        required: false
        schema:
          type: string
          maxLength: 500
          description: Words in any order. `not`, `without` or `-` before a word excludes it.
          default: ''
          title: Q
        description: Words in any order. `not`, `without` or `-` before a word excludes it.
      - name: top_k
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 5
          title: Top K
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 10000
          default: 0
          title: Offset
      - name: min_score
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: 'null'
          description: Leave out hits whose `score` is lower, and count those that are left as the matches.
          title: Min Score
        description: Leave out hits whose `score` is lower, and count those that are left as the matches.
      - name: explain
        in: query
        required: false
        schema:
          type: boolean
          description: Give each hit its `parts`.
          default: false
          title: Explain
        description: Give each hit its `parts`.
      - name: facets
        in: query
        required: false
        schema:
          type: boolean
          description: Count the words of the matches.
          default: false
          title: Facets
        description: Count the words of the matches.
      - name: sort
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: 'List the matches by a metadata field: `price` rises and `-price` falls.


            `newest` and `oldest` go by when an image was added.'
          title: Sort
        description: 'List the matches by a metadata field: `price` rises and `-price` falls.


          `newest` and `oldest` go by when an image was added.'
      - name: group_by
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Give only the first hit for each value of this metadata field.
          title: Group By
        description: Give only the first hit for each value of this metadata field.
      - name: filter
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 32768
          - type: 'null'
          description: A `Filter`, as JSON.
          examples:
          - '{"metadata": {"price": {"lt": 50}}}'
          title: Filter
        description: A `Filter`, as JSON.
      - name: with_attribute
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          maxItems: 64
          description: More of the filter's `attributes`.
          title: With Attribute
        description: More of the filter's `attributes`.
      - name: with_object
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          maxItems: 64
          description: More of the filter's `objects`.
          title: With Object
        description: More of the filter's `objects`.
      - name: box
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 200
          - type: 'null'
          description: 'Search for the object in this part of the photo: left, top, right and bottom,
            from 0 to 1.'
          examples:
          - 0.1,0.2,0.5,0.9
          title: Box
        description: 'Search for the object in this part of the photo: left, top, right and bottom, from
          0 to 1.'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SearchResults'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required:
              - image
              properties:
                image:
                  type: string
                  format: binary
                metadata:
                  type: object
                  additionalProperties: true
                  description: A filter on the metadata of the results. Any other text field is one more
                    entry.
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - cookie: []
      - {}
  /v1/facets:
    get:
      tags:
      - search
      summary: Get Facets
      description: The words and the metadata fields of the whole gallery, counted.
      operationId: get_facets
      parameters:
      - name: facet_by
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          maxItems: 64
          description: Count the values of these metadata fields. Commas may separate them.
          title: Facet By
        description: Count the values of these metadata fields. Commas may separate them.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Facets'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    post:
      tags:
      - search
      summary: Filter Facets
      description: The words and the metadata fields of the images that a filter keeps, counted.
      operationId: filter_facets
      parameters:
      - name: facet_by
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          maxItems: 64
          description: Count the values of these metadata fields. Commas may separate them.
          title: Facet By
        description: Count the values of these metadata fields. Commas may separate them.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Filter'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Facets'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/recognize:
    post:
      tags:
      - recognition
      summary: Recognize
      description: The best compositions for the image in the form field `image`, or in the raw body.
      operationId: recognize
      parameters:
      - name: top_k
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 5
          title: Top K
      - name: open_world
        in: query
        required: false
        schema:
          type: boolean
          description: Choose from every feasible combination of the vocabulary.
          default: false
          title: Open World
        description: Choose from every feasible combination of the vocabulary.
      - name: min_feasibility
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1
            minimum: -1
          - type: 'null'
          description: The model's threshold by default; -1 lifts the mask.
          title: Min Feasibility
        description: The model's threshold by default; -1 lifts the mask.
      - name: regions
        in: query
        required: false
        schema:
          type: boolean
          description: Also name each object, with its box.
          default: false
          title: Regions
        description: Also name each object, with its box.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recognition'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required:
              - image
              properties:
                image:
                  type: string
                  format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - cookie: []
      - {}
  /v1/regions/{id}:
    get:
      tags:
      - recognition
      summary: Get Regions
      description: The objects of a gallery image, with their boxes. No photo is decoded.
      operationId: get_regions
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      - name: open_world
        in: query
        required: false
        schema:
          type: boolean
          description: Choose from every feasible combination of the vocabulary.
          default: false
          title: Open World
        description: Choose from every feasible combination of the vocabulary.
      - name: min_feasibility
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            maximum: 1
            minimum: -1
          - type: 'null'
          description: The model's threshold by default; -1 lifts the mask.
          title: Min Feasibility
        description: The model's threshold by default; -1 lifts the mask.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Regions'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/embed:
    post:
      tags:
      - recognition
      summary: Embed
      description: The backbone's unit vector for an image, sent as for recognition, or for a text.
      operationId: embed
      parameters:
      - name: text
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 500
          - type: 'null'
          description: In place of a body.
          title: Text
        description: In place of a body.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Embedding'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                image:
                  type: string
                  format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
          application/json:
            schema:
              additionalProperties: false
              properties:
                text:
                  title: Text
                  type: string
              required:
              - text
              title: _Text
              type: object
      security:
      - key: []
      - cookie: []
      - {}
  /v1/images/{id}:
    put:
      tags:
      - images
      summary: Put Image
      description: Add or replace an image. By the time of the answer it is durable and searchable.
      operationId: put_image
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      - name: if-none-match
        in: header
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: '`*` adds the image only if its id is free.'
          title: If-None-Match
        description: '`*` adds the image only if its id is free.'
      responses:
        '200':
          description: Replaced
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Image'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
        '201':
          description: Added
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Image'
        '412':
          description: 'With `If-None-Match: *`, the id is in use. The problem''s type is `urn:composight:same-image`
            if by this very file, and else `urn:composight:id-taken`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required:
              - image
              properties:
                image:
                  type: string
                  format: binary
                metadata:
                  type: object
                  additionalProperties: true
                  description: Replaces the image's metadata, which is kept without it. Any other text
                    field is one more entry.
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key: []
      - cookie: []
      - {}
    patch:
      tags:
      - images
      summary: Update Image
      description: Change some of an image's metadata. The photo, its label and its other fields stay.
      operationId: update_image
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ImageChange'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Image'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    get:
      tags:
      - images
      summary: Get Image
      description: What is stored about an image.
      operationId: get_image
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Image'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    delete:
      tags:
      - images
      summary: Delete Image
      description: Remove an image from the gallery. A file that it was indexed from is left alone.
      operationId: delete_image
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      responses:
        '204':
          description: Successful Response
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/images:
    post:
      tags:
      - images
      summary: Add Images
      description: 'Add many images, each under its file name. A bad one fails alone.


        Once any is stored the answer is 200, and a full disk or an outage fails only the rest.'
      operationId: add_images
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AddResults'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required:
              - image
              properties:
                image:
                  type: array
                  items:
                    type: string
                    format: binary
                  minItems: 1
                  maxItems: 256
                metadata:
                  type: object
                  additionalProperties: true
                  description: Stored with every image. Any other text field is one more entry.
                metadata_by_id:
                  type: object
                  additionalProperties:
                    type: object
                    additionalProperties: true
                  description: For an image's id, metadata of its own, besides that of every image.
      security:
      - key: []
      - cookie: []
      - {}
    patch:
      tags:
      - images
      summary: Update Images
      description: Change the metadata of many images. An unknown id fails alone.
      operationId: update_images
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ImageChanges'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AddResults'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    get:
      tags:
      - images
      summary: List Images
      description: One page of the gallery.
      operationId: list_images
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
          title: Limit
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1024
          - type: 'null'
          description: The `next` of the page before.
          title: After
        description: The `next` of the page before.
      - name: order
        in: query
        required: false
        schema:
          enum:
          - id
          - newest
          type: string
          description: '`newest` begins with the last photo added.'
          default: id
          title: Order
        description: '`newest` begins with the last photo added.'
      - name: name
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1024
          - type: 'null'
          description: Only the ids that hold this, in any case.
          title: Name
        description: Only the ids that hold this, in any case.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImagePage'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/files/{id}:
    get:
      tags:
      - images
      summary: Get File
      description: The image as it was stored.
      operationId: get_file
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      responses:
        '200':
          description: Successful Response
          content:
            image/*:
              schema:
                type: string
                format: binary
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
        '304':
          description: It has the ETag given in If-None-Match
      security:
      - key: []
      - cookie: []
      - {}
  /v1/thumbnails/{id}:
    get:
      tags:
      - images
      summary: Get Thumbnail
      description: A small upright JPEG of the image.
      operationId: get_thumbnail
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      responses:
        '200':
          description: Successful Response
          content:
            image/*:
              schema:
                type: string
                format: binary
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
        '304':
          description: It has the ETag given in If-None-Match
      security:
      - key: []
      - cookie: []
      - {}
  /v1/duplicates:
    get:
      tags:
      - images
      summary: Get Duplicates
      description: 'Groups of images that are one photo: equal, resized, recompressed or with a badge.'
      operationId: get_duplicates
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 1000
          title: Limit
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          default: 0
          title: Offset
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Duplicates'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/jobs:
    post:
      tags:
      - jobs
      summary: Submit Job
      description: Accept many images, each under its file name, to be added later. The job is durable.
      operationId: submit_job
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                image:
                  items:
                    type: string
                    format: binary
                  type: array
                  maxItems: 256
                  minItems: 1
                metadata:
                  additionalProperties: true
                  type: object
                  description: Stored with every image. Any other text field is one more entry.
                metadata_by_id:
                  additionalProperties:
                    additionalProperties: true
                    type: object
                  type: object
                  description: For an image's id, metadata of its own, besides that of every image.
              type: object
              required:
              - image
        required: true
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/jobs/{id}:
    get:
      tags:
      - jobs
      summary: Get Job
      description: A job's progress, and what has become of each image.
      operationId: get_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/compositions:
    post:
      tags:
      - words
      summary: Save Composition
      description: Put a composition of known words into the closed world. Saving it twice is harmless.
      operationId: save_composition
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompositionWords'
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Composition'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    get:
      tags:
      - words
      summary: List Compositions
      description: 'The closed world: the compositions that the model declares, and the saved ones.'
      operationId: list_compositions
      parameters:
      - name: saved
        in: query
        required: false
        schema:
          anyOf:
          - type: boolean
          - type: 'null'
          description: Only the saved, or only the rest.
          title: Saved
        description: Only the saved, or only the rest.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Compositions'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    delete:
      tags:
      - words
      summary: Remove Composition
      description: Remove a saved composition.
      operationId: remove_composition
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompositionWords'
      responses:
        '204':
          description: Successful Response
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/vocabulary:
    get:
      tags:
      - words
      summary: Get Vocabulary
      description: The attributes and objects, in their groups.
      operationId: get_vocabulary
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Vocabulary'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/vocabulary/reading:
    get:
      tags:
      - words
      summary: Read Words
      description: Read a text as the words of one thing, as a search would, without searching.
      operationId: read_words
      parameters:
      - name: q
        in: query
        required: true
        schema:
          type: string
          maxLength: 500
          title: Q
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reading'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/vocabulary/words:
    post:
      tags:
      - words
      summary: Add Word
      description: Add an attribute or object, which the text tower reads for the model.
      operationId: add_word
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewWord'
        required: true
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AddedWord'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    delete:
      tags:
      - words
      summary: Remove Word
      description: Remove an added word.
      operationId: remove_word
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WordName'
        required: true
      responses:
        '204':
          description: Successful Response
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/vocabulary/aliases:
    get:
      tags:
      - words
      summary: List Aliases
      description: The aliases that users added.
      operationId: list_aliases
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Aliases'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    post:
      tags:
      - words
      summary: Add Alias
      description: Have one word read as another. An added word of that spelling gives way to the alias.
      operationId: add_alias
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewAlias'
        required: true
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    delete:
      tags:
      - words
      summary: Remove Alias
      description: Remove an added alias.
      operationId: remove_alias
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AliasName'
        required: true
      responses:
        '204':
          description: Successful Response
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/feasibility:
    get:
      tags:
      - words
      summary: Get Feasibility
      description: How plausible each attribute is with an object, or each object with an attribute.
      operationId: get_feasibility
      parameters:
      - name: attribute
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          title: Attribute
      - name: object
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          title: Object
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
          default: 1000
          title: Limit
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000000000
          minimum: 0
          default: 0
          title: Offset
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feasibility'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/feasibility/rules:
    get:
      tags:
      - words
      summary: List Rules
      description: The pairs that users have allowed or forbidden.
      operationId: list_rules
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rules'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    put:
      tags:
      - words
      summary: Set Rule
      description: Allow or forbid an attribute with an object, whatever the model estimates.
      operationId: set_rule
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRule'
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rule'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    delete:
      tags:
      - words
      summary: Remove Rule
      description: Give a pair back its estimated feasibility.
      operationId: remove_rule
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PairWords'
        required: true
      responses:
        '204':
          description: Successful Response
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/labels/{id}:
    put:
      tags:
      - labels
      summary: Set Label
      description: 'Label an image in known words: its first object, or with `instances` all of them.'
      operationId: set_label
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewLabel'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Label'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    get:
      tags:
      - labels
      summary: Get Label
      description: An image's label.
      operationId: get_label
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Label'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    delete:
      tags:
      - labels
      summary: Delete Label
      description: Remove an image's label. The image stays.
      operationId: delete_label
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      - name: if_version
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: The label's `version`. Any other gives a 409.
          title: If Version
        description: The label's `version`. Any other gives a 409.
      responses:
        '204':
          description: Successful Response
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/labels:
    get:
      tags:
      - labels
      summary: List Labels
      description: One page of the labels.
      operationId: list_labels
      parameters:
      - name: confirmed
        in: query
        required: false
        schema:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Confirmed
      - name: reviewed
        in: query
        required: false
        schema:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Reviewed
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
          title: Limit
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 1024
          - type: 'null'
          description: The `next` of the page before.
          title: After
        description: The `next` of the page before.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelPage'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/label-queue:
    get:
      tags:
      - labels
      summary: Get Label Queue
      description: The images without a confirmed label, least certain first, with the model's guesses.
      operationId: get_label_queue
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 100
          minimum: 1
          default: 20
          title: Limit
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          maximum: 5000
          minimum: 0
          default: 0
          title: Offset
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelQueue'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/label-tasks/{id}:
    get:
      tags:
      - labels
      summary: Get Label Task
      description: The model's guesses for any one image, with its label.
      operationId: get_label_task
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 1024
          description: May hold slashes.
          title: Id
        description: May hold slashes.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelTask'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/label-defaults:
    get:
      tags:
      - labels
      summary: Get Label Defaults
      description: The attributes that more than half of an object's confirmed instances have.
      operationId: get_label_defaults
      parameters:
      - name: object
        in: query
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          title: Object
      - name: at_least
        in: query
        required: false
        schema:
          type: integer
          minimum: 1
          description: How many must have an attribute.
          default: 1
          title: At Least
        description: How many must have an attribute.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelDefaults'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/label-export:
    get:
      tags:
      - labels
      summary: Export Labels
      description: 'The confirmed labels as a zipped data set: labels.csv, vocabulary.yaml and the images.'
      operationId: export_labels
      responses:
        '200':
          description: Successful Response
          content:
            application/zip:
              schema:
                type: string
                format: binary
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/label-import:
    post:
      tags:
      - labels
      summary: Import Labels
      description: Label many images from a CSV file, with a column for each attribute group or `attributes`.
      operationId: import_labels
      requestBody:
        content:
          application/json:
            schema:
              properties:
                csv:
                  type: string
                  title: Csv
              additionalProperties: false
              type: object
              required:
              - csv
              title: LabelTable
          text/csv:
            schema:
              type: string
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelImport'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/training:
    get:
      tags:
      - training
      summary: Get Training
      description: The progress of the training, and how its model compares with the current one.
      operationId: get_training
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Training'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    post:
      tags:
      - training
      summary: Start Training
      description: Train in a separate process. The gallery keeps its model until it is told to switch.
      operationId: start_training
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Training'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    delete:
      tags:
      - training
      summary: Cancel Training
      description: Stop the training, if one is under way.
      operationId: cancel_training
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Training'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/model:
    get:
      tags:
      - model
      summary: Get Model
      description: The model, the devices in use, the gallery's size, and the progress of long work.
      operationId: get_model
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelStatus'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/models:
    get:
      tags:
      - model
      summary: List Models
      description: The models that can be switched to.
      operationId: list_models
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Models'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/models/{id}:
    delete:
      tags:
      - model
      summary: Remove Model
      description: Delete the gallery's copy of a kept model, other than the active one.
      operationId: remove_model
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
      responses:
        '204':
          description: Successful Response
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/model/switch:
    post:
      tags:
      - model
      summary: Switch Model
      description: Switch to another model. The present one answers until the new one's index is ready.
      operationId: switch_model
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ModelChoice'
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelStatus'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
        '202':
          description: 'Under way: `switching` has the progress'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelStatus'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/model/switch-back:
    post:
      tags:
      - model
      summary: Switch Model Back
      description: Switch to the model that was in use before this one.
      operationId: switch_model_back
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelStatus'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
        '202':
          description: 'Under way: `switching` has the progress'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelStatus'
      security:
      - key: []
      - cookie: []
      - {}
  /v1/session:
    get:
      tags:
      - session
      summary: Get Session
      description: What the caller may do. The answer is 401 where a key is needed and none was sent.
      operationId: get_session
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    post:
      tags:
      - session
      summary: Open Session
      description: Set a same-site cookie that has the rights of the key sent with this request.
      operationId: open_session
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
    delete:
      tags:
      - session
      summary: Close Session
      description: Have the browser forget the cookie.
      operationId: close_session
      responses:
        '204':
          description: Successful Response
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
  /healthz:
    get:
      tags:
      - health
      summary: Check Health
      description: Succeeds while the process answers at all.
      operationId: check_health
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /readyz:
    get:
      tags:
      - health
      summary: Check Ready
      description: Fails while the inference worker, the database, the file store or the index is down.
      operationId: check_ready
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
  /metrics:
    get:
      tags:
      - health
      summary: Get Metrics
      description: Prometheus metrics.
      operationId: get_metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
        4XX:
          $ref: '#/components/responses/Problem'
        5XX:
          $ref: '#/components/responses/Problem'
      security:
      - key: []
      - cookie: []
      - {}
components:
  schemas:
    Accuracy:
      properties:
        model:
          type: string
          title: Model
        compositions:
          type: number
          title: Compositions
          description: The share whose object and attributes are all right.
        objects:
          type: number
          title: Objects
        attributes:
          type: number
          title: Attributes
          description: The F1 score over all attributes.
      type: object
      required:
      - model
      - compositions
      - objects
      - attributes
      title: Accuracy
      description: 'Of a model''s open-world answer for each held-out image, from 0 to 1.


        An image whose label has several objects or a box scores the F1 of the objects found in it.'
    AddResult:
      properties:
        id:
          type: string
          title: Id
        status:
          type: string
          enum:
          - added
          - updated
          - unchanged
          - failed
          title: Status
        image:
          anyOf:
          - $ref: '#/components/schemas/Image'
          - type: 'null'
        error:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
      type: object
      required:
      - id
      - status
      - image
      - error
      title: AddResult
    AddResults:
      properties:
        results:
          items:
            $ref: '#/components/schemas/AddResult'
          type: array
          title: Results
          description: One for each image, in the order sent.
      type: object
      required:
      - results
      title: AddResults
    AddedWord:
      properties:
        name:
          type: string
          title: Name
        kind:
          type: string
          enum:
          - attribute
          - object
          title: Kind
        group:
          anyOf:
          - type: string
          - type: 'null'
          title: Group
      type: object
      required:
      - name
      - kind
      - group
      title: AddedWord
    Alias:
      properties:
        alias:
          type: string
          title: Alias
        name:
          type: string
          title: Name
      type: object
      required:
      - alias
      - name
      title: Alias
    AliasName:
      properties:
        alias:
          type: string
          maxLength: 200
          minLength: 1
          title: Alias
      additionalProperties: false
      type: object
      required:
      - alias
      title: AliasName
    Aliases:
      properties:
        aliases:
          items:
            $ref: '#/components/schemas/Alias'
          type: array
          title: Aliases
      type: object
      required:
      - aliases
      title: Aliases
    AttributeGroup:
      properties:
        pick:
          type: string
          enum:
          - one
          - at-most-one
          - any
          title: Pick
        values:
          items:
            type: string
          type: array
          title: Values
        applies_to:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Applies To
          description: Object groups; null for all of them.
      type: object
      required:
      - pick
      - values
      - applies_to
      title: AttributeGroup
    Comparison:
      properties:
        trained_on:
          type: integer
          title: Trained On
        held_out:
          type: integer
          title: Held Out
          description: How many confirmed labels were set aside to compare on.
        current:
          $ref: '#/components/schemas/Accuracy'
          description: The model that was in use when the training began.
        new:
          $ref: '#/components/schemas/Accuracy'
          description: Pass its `model` to POST /v1/model/switch to use it.
        differences:
          items:
            $ref: '#/components/schemas/Difference'
          type: array
          title: Differences
          description: The first 24.
        notes:
          items:
            type: string
          type: array
          title: Notes
        finished:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Finished
      type: object
      required:
      - trained_on
      - held_out
      - current
      - new
      - differences
      - notes
      title: Comparison
    Composition:
      properties:
        label:
          type: string
          title: Label
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          type: string
          title: Object
        origin:
          type: string
          enum:
          - seen
          - unseen
          - new
          title: Origin
        feasibility:
          type: number
          title: Feasibility
        saved:
          type: boolean
          title: Saved
      type: object
      required:
      - label
      - attributes
      - object
      - origin
      - feasibility
      - saved
      title: Composition
    CompositionWords:
      properties:
        attributes:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Attributes
        object:
          type: string
          maxLength: 200
          minLength: 1
          title: Object
      additionalProperties: false
      type: object
      required:
      - object
      title: CompositionWords
    Compositions:
      properties:
        compositions:
          items:
            $ref: '#/components/schemas/Composition'
          type: array
          title: Compositions
      type: object
      required:
      - compositions
      title: Compositions
    Conditions:
      properties:
        attributes:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
            - items:
                type: string
                maxLength: 200
                minLength: 1
              type: array
              maxItems: 64
              minItems: 1
          type: array
          maxItems: 64
          title: Attributes
          description: It must have all of these, but only one of an inner list, or of rivals such as
            colours.
        objects:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Objects
          description: It must be one of these.
        metadata:
          additionalProperties: true
          propertyNames:
            maxLength: 16384
          type: object
          maxProperties: 64
          title: Metadata
          description: 'For each field: a value, a list of which it must have one, or an object of tests.


            The tests are `gte`, `gt`, `lte`, `lt`, `not` and `exists`.'
          examples:
          - brand:
            - Nike
            - Puma
            price:
              gte: 10
              lt: 50
        name:
          anyOf:
          - type: string
            maxLength: 1024
          - type: 'null'
          title: Name
          description: A part of its id.
        labelled:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Labelled
          description: Whether it has a confirmed label.
      additionalProperties: false
      type: object
      title: Conditions
      description: What an image must meet. Its words are its confirmed label's, or else the model's.
    Confidence:
      properties:
        name:
          type: string
          title: Name
        probability:
          type: number
          title: Probability
      type: object
      required:
      - name
      - probability
      title: Confidence
    Count:
      properties:
        name:
          type: string
          title: Name
        count:
          type: integer
          title: Count
      type: object
      required:
      - name
      - count
      title: Count
    Devices:
      properties:
        encoder:
          type: string
          title: Encoder
        pathways:
          type: string
          title: Pathways
        composition_index:
          type: string
          title: Composition Index
        image_index:
          type: string
          title: Image Index
      type: object
      required:
      - encoder
      - pathways
      - composition_index
      - image_index
      title: Devices
      description: 'Where each part really runs: `cpu`, `cuda`, or for the image index `milvus`.'
    Difference:
      properties:
        id:
          type: string
          title: Id
        thumbnail_url:
          type: string
          title: Thumbnail Url
        label:
          type: string
          title: Label
        current:
          type: string
          title: Current
        new:
          type: string
          title: New
      type: object
      required:
      - id
      - thumbnail_url
      - label
      - current
      - new
      title: Difference
      description: A held-out image that the two models answer differently. Commas part several objects.
    DuplicateGroup:
      properties:
        ids:
          items:
            type: string
          type: array
          title: Ids
          description: From the most pixels to the fewest.
        images:
          items:
            $ref: '#/components/schemas/Image'
          type: array
          title: Images
          description: The records of the first 100 of them.
      type: object
      required:
      - ids
      - images
      title: DuplicateGroup
    Duplicates:
      properties:
        groups:
          items:
            $ref: '#/components/schemas/DuplicateGroup'
          type: array
          title: Groups
          description: The largest first.
        total:
          type: integer
          title: Total
          description: How many groups there are in all.
        more:
          type: boolean
          title: More
      type: object
      required:
      - groups
      - total
      - more
      title: Duplicates
    Embedding:
      properties:
        vector:
          items:
            type: number
          type: array
          title: Vector
          description: Of unit length, so that the inner product of two is their cosine.
        fingerprint:
          type: string
          title: Fingerprint
          description: Vectors can be compared only if this is the same.
      type: object
      required:
      - vector
      - fingerprint
      title: Embedding
    Facets:
      properties:
        images:
          type: integer
          title: Images
        attributes:
          items:
            $ref: '#/components/schemas/Count'
          type: array
          title: Attributes
        objects:
          items:
            $ref: '#/components/schemas/Count'
          type: array
          title: Objects
        parents:
          $ref: '#/components/schemas/ParentCounts'
          description: Words such as "footwear", which stand for others and are no tag themselves.
        metadata:
          additionalProperties:
            items:
              $ref: '#/components/schemas/ValueCount'
            type: array
          type: object
          title: Metadata
          description: The commonest 100 values of each field in `facet_by`.
        fields:
          items:
            $ref: '#/components/schemas/FieldSummary'
          type: array
          title: Fields
          description: The images' metadata fields. Empty in the answer to a search.
      type: object
      required:
      - images
      - attributes
      - objects
      - parents
      - metadata
      - fields
      title: Facets
      description: How many of the images, or of their groups, have each word and value, commonest first.
    Failure:
      properties:
        id:
          type: string
          title: Id
        message:
          type: string
          title: Message
      type: object
      required:
      - id
      - message
      title: Failure
    Feasibility:
      properties:
        model:
          type: string
          title: Model
        feasibility_threshold:
          type: number
          title: Feasibility Threshold
        pairs:
          items:
            $ref: '#/components/schemas/Pair'
          type: array
          title: Pairs
          description: The most feasible first.
        more:
          type: boolean
          title: More
      type: object
      required:
      - model
      - feasibility_threshold
      - pairs
      - more
      title: Feasibility
    FieldSummary:
      properties:
        name:
          type: string
          title: Name
        images:
          type: integer
          title: Images
        min:
          anyOf:
          - type: number
          - type: 'null'
          title: Min
        max:
          anyOf:
          - type: number
          - type: 'null'
          title: Max
      type: object
      required:
      - name
      - images
      - min
      - max
      title: FieldSummary
      description: '`min` and `max` are null unless most values are numbers, or dates as seconds since
        1970.'
    Filter:
      properties:
        attributes:
          items:
            anyOf:
            - type: string
              maxLength: 200
              minLength: 1
            - items:
                type: string
                maxLength: 200
                minLength: 1
              type: array
              maxItems: 64
              minItems: 1
          type: array
          maxItems: 64
          title: Attributes
          description: It must have all of these, but only one of an inner list, or of rivals such as
            colours.
        objects:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Objects
          description: It must be one of these.
        metadata:
          additionalProperties: true
          propertyNames:
            maxLength: 16384
          type: object
          maxProperties: 64
          title: Metadata
          description: 'For each field: a value, a list of which it must have one, or an object of tests.


            The tests are `gte`, `gt`, `lte`, `lt`, `not` and `exists`.'
          examples:
          - brand:
            - Nike
            - Puma
            price:
              gte: 10
              lt: 50
        name:
          anyOf:
          - type: string
            maxLength: 1024
          - type: 'null'
          title: Name
          description: A part of its id.
        labelled:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Labelled
          description: Whether it has a confirmed label.
        without:
          anyOf:
          - $ref: '#/components/schemas/Conditions'
          - type: 'null'
          description: Leave out the images that meet this.
      additionalProperties: false
      type: object
      title: Filter
      description: Keeps the images that meet all of its parts.
    Guess:
      properties:
        label:
          type: string
          title: Label
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          type: string
          title: Object
      type: object
      required:
      - label
      - attributes
      - object
      title: Guess
    Health:
      properties:
        status:
          type: string
          const: ok
          title: Status
      type: object
      required:
      - status
      title: Health
    Hit:
      properties:
        id:
          type: string
          title: Id
        url:
          type: string
          title: Url
        thumbnail_url:
          type: string
          title: Thumbnail Url
        metadata:
          additionalProperties: true
          type: object
          title: Metadata
        media_type:
          type: string
          title: Media Type
        width:
          type: integer
          title: Width
        height:
          type: integer
          title: Height
        size:
          type: integer
          title: Size
          description: Of the file, in bytes.
        sha256:
          type: string
          title: Sha256
        source:
          anyOf:
          - type: string
          - type: 'null'
          title: Source
          description: The folder or feed it was indexed from; null for an upload, and for a read key.
        added:
          type: string
          format: date-time
          title: Added
        label:
          anyOf:
          - $ref: '#/components/schemas/ImageLabel'
          - type: 'null'
        score:
          type: number
          title: Score
          description: The probability of a match; for `like` alone, the similarity. It orders the list.
        parts:
          items:
            $ref: '#/components/schemas/Part'
          type: array
          title: Parts
        matches:
          items:
            $ref: '#/components/schemas/Match'
          type: array
          title: Matches
          description: One for each of the query's `phrases`, in order.
      type: object
      required:
      - id
      - url
      - thumbnail_url
      - metadata
      - media_type
      - width
      - height
      - size
      - sha256
      - source
      - added
      - score
      - parts
      - matches
      title: Hit
    Image:
      properties:
        id:
          type: string
          title: Id
        url:
          type: string
          title: Url
        thumbnail_url:
          type: string
          title: Thumbnail Url
        metadata:
          additionalProperties: true
          type: object
          title: Metadata
        media_type:
          type: string
          title: Media Type
        width:
          type: integer
          title: Width
        height:
          type: integer
          title: Height
        size:
          type: integer
          title: Size
          description: Of the file, in bytes.
        sha256:
          type: string
          title: Sha256
        source:
          anyOf:
          - type: string
          - type: 'null'
          title: Source
          description: The folder or feed it was indexed from; null for an upload, and for a read key.
        added:
          type: string
          format: date-time
          title: Added
        label:
          anyOf:
          - $ref: '#/components/schemas/ImageLabel'
          - type: 'null'
      type: object
      required:
      - id
      - url
      - thumbnail_url
      - metadata
      - media_type
      - width
      - height
      - size
      - sha256
      - source
      - added
      title: Image
    ImageChange:
      properties:
        metadata:
          additionalProperties: true
          type: object
          title: Metadata
          description: 'A JSON merge patch: the fields that it names change, and null removes one.'
      additionalProperties: false
      type: object
      required:
      - metadata
      title: ImageChange
    ImageChanges:
      properties:
        metadata_by_id:
          additionalProperties:
            additionalProperties: true
            type: object
          type: object
          maxProperties: 1000
          minProperties: 1
          title: Metadata By Id
          description: For each id, a JSON merge patch of its metadata.
      additionalProperties: false
      type: object
      required:
      - metadata_by_id
      title: ImageChanges
    ImageLabel:
      properties:
        label:
          type: string
          title: Label
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          type: string
          title: Object
        confirmed:
          type: boolean
          title: Confirmed
      type: object
      required:
      - label
      - attributes
      - object
      - confirmed
      title: ImageLabel
      description: The first object of an image's label. GET /v1/labels/{id} has the whole of it.
    ImagePage:
      properties:
        images:
          items:
            $ref: '#/components/schemas/Image'
          type: array
          title: Images
        next:
          anyOf:
          - type: string
          - type: 'null'
          title: Next
          description: Pass it as `after` for the next page; null on the last.
      type: object
      required:
      - images
      - next
      title: ImagePage
    IndexingStatus:
      properties:
        state:
          type: string
          enum:
          - running
          - done
          - failed
          title: State
        stage:
          type: string
          title: Stage
        done:
          type: integer
          title: Done
        total:
          type: integer
          title: Total
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        failed:
          type: integer
          title: Failed
          description: How many files were skipped; known once the folder is done.
        failures:
          items:
            $ref: '#/components/schemas/Failure'
          type: array
          title: Failures
          description: The first 100 of them.
        unsupported:
          additionalProperties:
            type: integer
          type: object
          title: Unsupported
          description: How many pictures were left out for their format, by extension.
      type: object
      required:
      - state
      - stage
      - done
      - total
      - error
      - failed
      - failures
      - unsupported
      title: IndexingStatus
    Instance:
      properties:
        label:
          type: string
          title: Label
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          type: string
          title: Object
        box:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          title: Box
          description: Left, top, right and bottom, as fractions of the upright photo.
      type: object
      required:
      - label
      - attributes
      - object
      - box
      title: Instance
      description: One labelled object of a photo.
    Job:
      properties:
        id:
          type: string
          title: Id
        accepted:
          type: string
          format: date-time
          title: Accepted
        finished:
          type: boolean
          title: Finished
        total:
          type: integer
          title: Total
        done:
          type: integer
          title: Done
          description: The images that have a result, the failed ones included.
        failed:
          type: integer
          title: Failed
        results:
          items:
            $ref: '#/components/schemas/JobResult'
          type: array
          title: Results
          description: One for each image, in the order sent.
      type: object
      required:
      - id
      - accepted
      - finished
      - total
      - done
      - failed
      - results
      title: Job
    JobResult:
      properties:
        id:
          type: string
          title: Id
        status:
          type: string
          enum:
          - waiting
          - added
          - updated
          - unchanged
          - superseded
          - failed
          title: Status
          description: '`superseded`: its id was written or deleted again while it waited, and that stands.'
        error:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
      type: object
      required:
      - id
      - status
      - error
      title: JobResult
    KeptModel:
      properties:
        id:
          type: string
          title: Id
        method:
          type: string
          title: Method
        fingerprint:
          type: string
          title: Fingerprint
        activated:
          type: string
          format: date-time
          title: Activated
      type: object
      required:
      - id
      - method
      - fingerprint
      - activated
      title: KeptModel
    Label:
      properties:
        id:
          type: string
          title: Id
          description: The image's.
        thumbnail_url:
          type: string
          title: Thumbnail Url
        label:
          type: string
          title: Label
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          type: string
          title: Object
        instances:
          items:
            $ref: '#/components/schemas/Instance'
          type: array
          title: Instances
        confirmed:
          type: boolean
          title: Confirmed
        reviewed:
          type: boolean
          title: Reviewed
        updated:
          type: string
          format: date-time
          title: Updated
        version:
          type: string
          title: Version
          description: Changes whenever the label does. Pass it as `if_version`.
          default: ''
      type: object
      required:
      - id
      - thumbnail_url
      - label
      - attributes
      - object
      - instances
      - confirmed
      - reviewed
      - updated
      title: Label
      description: '`label`, `attributes` and `object` are those of the first of its `instances`.'
    LabelCounts:
      properties:
        images:
          type: integer
          title: Images
        labelled:
          type: integer
          title: Labelled
        confirmed:
          type: integer
          title: Confirmed
        reviewed:
          type: integer
          title: Reviewed
      type: object
      required:
      - images
      - labelled
      - confirmed
      - reviewed
      title: LabelCounts
      description: Over the whole gallery.
    LabelDefaults:
      properties:
        attributes:
          items:
            type: string
          type: array
          title: Attributes
          description: Commonest first.
      type: object
      required:
      - attributes
      title: LabelDefaults
    LabelImport:
      properties:
        labelled:
          type: integer
          title: Labelled
        guesses:
          type: integer
          title: Guesses
          description: Stored unconfirmed, since the column `confirmed` was false.
        unchanged:
          type: integer
          title: Unchanged
        failures:
          items:
            $ref: '#/components/schemas/SkippedLabel'
          type: array
          title: Failures
        notes:
          items:
            type: string
          type: array
          title: Notes
          description: Which columns were read.
      type: object
      required:
      - labelled
      - guesses
      - unchanged
      - failures
      - notes
      title: LabelImport
    LabelPage:
      properties:
        labels:
          items:
            $ref: '#/components/schemas/Label'
          type: array
          title: Labels
        next:
          anyOf:
          - type: string
          - type: 'null'
          title: Next
          description: Pass it as `after` for the next page; null on the last.
        counts:
          $ref: '#/components/schemas/LabelCounts'
      type: object
      required:
      - labels
      - next
      - counts
      title: LabelPage
    LabelQueue:
      properties:
        tasks:
          items:
            $ref: '#/components/schemas/LabelTask'
          type: array
          title: Tasks
        counts:
          $ref: '#/components/schemas/LabelCounts'
      type: object
      required:
      - tasks
      - counts
      title: LabelQueue
    LabelTask:
      properties:
        image:
          $ref: '#/components/schemas/Image'
        guess:
          $ref: '#/components/schemas/Guess'
          description: For the whole photo.
        certainty:
          type: number
          title: Certainty
          description: The probability that the model has the object and all its attributes right.
        label:
          anyOf:
          - $ref: '#/components/schemas/Label'
          - type: 'null'
          description: In the queue, one that nobody has confirmed yet.
        regions:
          items:
            $ref: '#/components/schemas/Region'
          type: array
          title: Regions
          description: The objects found in the photo, best first. Empty for a model without regions.
        single:
          type: boolean
          title: Single
          description: Whether the model takes the photo to be of one object, whatever else is in sight.
      type: object
      required:
      - image
      - guess
      - certainty
      - label
      - regions
      - single
      title: LabelTask
    Match:
      properties:
        label:
          type: string
          title: Label
        score:
          type: number
          title: Score
        box:
          items:
            type: number
          type: array
          title: Box
          description: Left, top, right and bottom, as fractions of the upright photo.
      type: object
      required:
      - label
      - score
      - box
      title: Match
      description: Where the image meets one phrase, and how likely that is.
    ModelChoice:
      properties:
        model:
          type: string
          maxLength: 200
          minLength: 1
          title: Model
          description: The id of a kept model, or the name of an offered one. Never a path.
      additionalProperties: false
      type: object
      required:
      - model
      title: ModelChoice
    ModelStatus:
      properties:
        id:
          type: string
          title: Id
        method:
          type: string
          title: Method
        backbone:
          type: string
          title: Backbone
        image_size:
          type: integer
          title: Image Size
        precision:
          type: string
          title: Precision
        fingerprint:
          type: string
          title: Fingerprint
          description: Of the features. Models that share it are switched without decoding a photo.
        text_tower:
          type: boolean
          title: Text Tower
          description: Whether words outside the vocabulary can be searched for and added.
        regions:
          type: boolean
          title: Regions
          description: Whether the model finds each object of a photo, or sees the photo only as a whole.
        calibrated:
          type: boolean
          title: Calibrated
          description: Whether labels that it had not learnt from have corrected its probabilities.
        feasibility_threshold:
          type: number
          title: Feasibility Threshold
        metrics:
          additionalProperties:
            type: number
          type: object
          title: Metrics
        device:
          type: string
          title: Device
          description: The encoder's, which does nearly all of the work.
        devices:
          $ref: '#/components/schemas/Devices'
        gallery_size:
          type: integer
          title: Gallery Size
        index_kind:
          anyOf:
          - type: string
          - type: 'null'
          title: Index Kind
          description: '`flat`, `compressed` or `milvus`; null while there is no index to search.'
        indexing:
          anyOf:
          - $ref: '#/components/schemas/IndexingStatus'
          - type: 'null'
          description: Of the folder given to `composight serve`.
        switching:
          anyOf:
          - $ref: '#/components/schemas/TaskStatus'
          - type: 'null'
          description: The latest switch of models that this server was asked for.
      type: object
      required:
      - id
      - method
      - backbone
      - image_size
      - precision
      - fingerprint
      - text_tower
      - regions
      - calibrated
      - feasibility_threshold
      - metrics
      - device
      - devices
      - gallery_size
      - index_kind
      - indexing
      - switching
      title: ModelStatus
    Models:
      properties:
        kept:
          items:
            $ref: '#/components/schemas/KeptModel'
          type: array
          title: Kept
          description: The active one first, then the one before it, and so on.
        offered:
          items:
            type: string
          type: array
          title: Offered
          description: The model folders in COMPOSIGHT_MODELS_FOLDER, and the id of the latest model trained.
      type: object
      required:
      - kept
      - offered
      title: Models
    NewAlias:
      properties:
        alias:
          type: string
          maxLength: 200
          minLength: 1
          title: Alias
        name:
          type: string
          maxLength: 200
          minLength: 1
          title: Name
          description: The name or parent that it stands for.
      additionalProperties: false
      type: object
      required:
      - alias
      - name
      title: NewAlias
    NewInstance:
      properties:
        attributes:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Attributes
        object:
          type: string
          maxLength: 200
          minLength: 1
          title: Object
        box:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          title: Box
          description: Left, top, right and bottom, as fractions of the upright photo.
      additionalProperties: false
      type: object
      required:
      - object
      title: NewInstance
    NewLabel:
      properties:
        attributes:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Attributes
        object:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: Object
          description: Sets the first object. The label keeps its boxes and its other objects.
        instances:
          anyOf:
          - items:
              $ref: '#/components/schemas/NewInstance'
            type: array
            maxItems: 100
            minItems: 1
          - type: 'null'
          title: Instances
          description: Every object of the photo, in place of all that the label held.
        confirmed:
          type: boolean
          title: Confirmed
          description: Whether a person chose it. Only confirmed labels train.
          default: true
        reviewed:
          type: boolean
          title: Reviewed
          description: Whether it was checked a second time, which also confirms it.
          default: false
        if_version:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: If Version
          description: The `version` of the label to replace, or `none` for no label. Any other gives
            a 409.
        if_sha256:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: If Sha256
          description: The `sha256` of the photo that was looked at. Any other gives a 409.
      additionalProperties: false
      type: object
      title: NewLabel
      description: Either `object` with its `attributes`, or `instances`.
    NewRule:
      properties:
        attribute:
          type: string
          maxLength: 200
          minLength: 1
          title: Attribute
        object:
          type: string
          maxLength: 200
          minLength: 1
          title: Object
        allowed:
          type: boolean
          title: Allowed
      additionalProperties: false
      type: object
      required:
      - attribute
      - object
      - allowed
      title: NewRule
    NewWord:
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
          title: Name
        kind:
          type: string
          enum:
          - attribute
          - object
          title: Kind
        group:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: Group
          description: A group of its kind to join, whose `pick` and `applies_to` then hold for it.
      additionalProperties: false
      type: object
      required:
      - name
      - kind
      title: NewWord
    Pair:
      properties:
        attribute:
          type: string
          title: Attribute
        object:
          type: string
          title: Object
        feasibility:
          type: number
          title: Feasibility
        masked:
          type: boolean
          title: Masked
          description: Whether the model's threshold removes it from the open world.
      type: object
      required:
      - attribute
      - object
      - feasibility
      - masked
      title: Pair
    PairWords:
      properties:
        attribute:
          type: string
          maxLength: 200
          minLength: 1
          title: Attribute
        object:
          type: string
          maxLength: 200
          minLength: 1
          title: Object
      additionalProperties: false
      type: object
      required:
      - attribute
      - object
      title: PairWords
    ParentCounts:
      properties:
        attributes:
          items:
            $ref: '#/components/schemas/Count'
          type: array
          title: Attributes
        objects:
          items:
            $ref: '#/components/schemas/Count'
          type: array
          title: Objects
      type: object
      required:
      - attributes
      - objects
      title: ParentCounts
    ParsedPhrase:
      properties:
        label:
          type: string
          title: Label
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          anyOf:
          - type: string
          - type: 'null'
          title: Object
        excluded:
          items:
            type: string
          type: array
          title: Excluded
        other_words:
          items:
            type: string
          type: array
          title: Other Words
      type: object
      required:
      - label
      - attributes
      - object
      - excluded
      - other_words
      title: ParsedPhrase
    ParsedQuery:
      properties:
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          anyOf:
          - type: string
          - type: 'null'
          title: Object
        excluded:
          items:
            type: string
          type: array
          title: Excluded
        other_words:
          items:
            type: string
          type: array
          title: Other Words
          description: The words that are not in the vocabulary.
        origin:
          anyOf:
          - type: string
            enum:
            - seen
            - unseen
            - new
          - type: 'null'
          title: Origin
          description: Null without an object.
        suggestions:
          additionalProperties:
            items:
              type: string
            type: array
          type: object
          title: Suggestions
          description: The nearest known words to each unknown one.
        ignored:
          items:
            type: string
          type: array
          title: Ignored
          description: Unknown words that had no effect, because the model has no text tower.
        phrases:
          items:
            $ref: '#/components/schemas/ParsedPhrase'
          type: array
          title: Phrases
          description: The things that regions were searched for. Empty where whole photos were ranked.
        alternatives:
          items:
            $ref: '#/components/schemas/ParsedPhrase'
          type: array
          title: Alternatives
          description: 'For a query with "or": an image needs to meet one of these.'
        price:
          anyOf:
          - $ref: '#/components/schemas/PriceLimit'
          - type: 'null'
        corrections:
          additionalProperties:
            type: string
          type: object
          title: Corrections
          description: What each misspelt or translated word was read as.
        text_words:
          items:
            type: string
          type: array
          title: Text Words
          description: The words that were found in the images' names or metadata.
      type: object
      required:
      - attributes
      - object
      - excluded
      - other_words
      - origin
      - suggestions
      - ignored
      - phrases
      - alternatives
      - price
      - corrections
      - text_words
      title: ParsedQuery
      description: With several `phrases`, `attributes` and `object` are those of the first.
    Part:
      properties:
        name:
          type: string
          title: Name
        kind:
          type: string
          enum:
          - attribute
          - object
          - words
          - like
          title: Kind
        probability:
          type: number
          title: Probability
        excluded:
          type: boolean
          title: Excluded
      type: object
      required:
      - name
      - kind
      - probability
      - excluded
      title: Part
      description: How likely the image is to show one part of the query.
    Phrase:
      properties:
        attributes:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Attributes
        object:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: Object
        excluded:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Excluded
        other_words:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Other Words
          description: Words outside the vocabulary.
      additionalProperties: false
      type: object
      title: Phrase
      description: One thing to search for.
    Prediction:
      properties:
        label:
          type: string
          title: Label
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          type: string
          title: Object
        score:
          type: number
          title: Score
          description: What the list is sorted by.
        probability:
          type: number
          title: Probability
          description: The chance that it is right, counting the answers that the list or the vocabulary
            lacks.
        feasibility:
          type: number
          title: Feasibility
          description: From -1 to 1.
        origin:
          type: string
          enum:
          - seen
          - unseen
          - new
          title: Origin
        masked:
          type: boolean
          title: Masked
          description: Whether the model's own threshold removes it from the open world.
      type: object
      required:
      - label
      - attributes
      - object
      - score
      - probability
      - feasibility
      - origin
      - masked
      title: Prediction
    PriceLimit:
      properties:
        field:
          type: string
          title: Field
        gte:
          anyOf:
          - type: number
          - type: 'null'
          title: Gte
        gt:
          anyOf:
          - type: number
          - type: 'null'
          title: Gt
        lte:
          anyOf:
          - type: number
          - type: 'null'
          title: Lte
        lt:
          anyOf:
          - type: number
          - type: 'null'
          title: Lt
      type: object
      required:
      - field
      - gte
      - gt
      - lte
      - lt
      title: PriceLimit
      description: The filter that words such as "under $50" became.
    Problem:
      description: Why a request, or one image of it, failed.
      properties:
        type:
          description: '`urn:composight:` and the kind of error; `about:blank` if `status` says it all'
          title: Type
          type: string
        title:
          title: Title
          type: string
        status:
          title: Status
          type: integer
        detail:
          description: The cause and the remedy, for a person
          title: Detail
          type: string
      required:
      - type
      - title
      - status
      - detail
      title: Problem
      type: object
    Reading:
      properties:
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          anyOf:
          - type: string
          - type: 'null'
          title: Object
        excluded:
          items:
            type: string
          type: array
          title: Excluded
        other_words:
          items:
            type: string
          type: array
          title: Other Words
          description: The words that are not in the vocabulary.
        corrections:
          additionalProperties:
            type: string
          type: object
          title: Corrections
          description: What each misspelt or translated word was read as.
        choices:
          additionalProperties:
            items:
              type: string
            type: array
          type: object
          title: Choices
          description: For each parent that is no name itself, the names that it stands for.
      type: object
      required:
      - attributes
      - object
      - excluded
      - other_words
      - corrections
      - choices
      title: Reading
    Recognition:
      properties:
        model:
          type: string
          title: Model
        open_world:
          type: boolean
          title: Open World
          description: True also where the model declares no compositions, and so has no closed world.
        feasibility_threshold:
          type: number
          title: Feasibility Threshold
          description: The model's own, whatever `min_feasibility` was.
        predictions:
          items:
            $ref: '#/components/schemas/Prediction'
          type: array
          title: Predictions
        outside:
          anyOf:
          - $ref: '#/components/schemas/Prediction'
          - type: 'null'
          description: 'In the closed world: the best answer of all, if that is not on the list.'
        none:
          type: number
          title: None
          description: The chance that the photo shows none of the vocabulary's objects.
          default: 0
        attributes:
          items:
            $ref: '#/components/schemas/Confidence'
          type: array
          title: Attributes
        objects:
          items:
            $ref: '#/components/schemas/Confidence'
          type: array
          title: Objects
        regions:
          anyOf:
          - items:
              $ref: '#/components/schemas/Region'
            type: array
          - type: 'null'
          title: Regions
          description: 'With `regions=true`: each object of the photo, best first.'
      type: object
      required:
      - model
      - open_world
      - feasibility_threshold
      - predictions
      - attributes
      - objects
      title: Recognition
    Region:
      properties:
        label:
          type: string
          title: Label
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        object:
          type: string
          title: Object
        probability:
          type: number
          title: Probability
        box:
          items:
            type: number
          type: array
          title: Box
          description: Left, top, right and bottom, as fractions of the upright photo.
      type: object
      required:
      - label
      - attributes
      - object
      - probability
      - box
      title: Region
      description: One object of a photo.
    Regions:
      properties:
        regions:
          items:
            $ref: '#/components/schemas/Region'
          type: array
          title: Regions
          description: Best first. A model without regions gives the whole photo as the one object.
      type: object
      required:
      - regions
      title: Regions
    Rule:
      properties:
        attribute:
          type: string
          title: Attribute
        object:
          type: string
          title: Object
        allowed:
          type: boolean
          title: Allowed
      type: object
      required:
      - attribute
      - object
      - allowed
      title: Rule
    Rules:
      properties:
        rules:
          items:
            $ref: '#/components/schemas/Rule'
          type: array
          title: Rules
      type: object
      required:
      - rules
      title: Rules
    SearchRequest:
      properties:
        q:
          type: string
          maxLength: 500
          title: Q
          description: Words in any order. `not`, `without` or `-` before a word excludes it.
          default: ''
        top_k:
          type: integer
          maximum: 1000.0
          minimum: 1.0
          title: Top K
          default: 5
        offset:
          type: integer
          exclusiveMaximum: 10000.0
          minimum: 0.0
          title: Offset
          default: 0
        min_score:
          anyOf:
          - type: number
          - type: 'null'
          title: Min Score
          description: Leave out hits whose `score` is lower, and count those that are left as the matches.
        explain:
          type: boolean
          title: Explain
          description: Give each hit its `parts`.
          default: false
        facets:
          type: boolean
          title: Facets
          description: Count the words of the matches.
          default: false
        facet_by:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Facet By
          description: Count the matches' values of these metadata fields.
        sort:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: Sort
          description: 'List the matches by a metadata field: `price` rises and `-price` falls.


            `newest` and `oldest` go by when an image was added.'
        group_by:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: Group By
          description: Give only the first hit for each value of this metadata field.
        attributes:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Attributes
        object:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: Object
        excluded:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Excluded
        other_words:
          items:
            type: string
            maxLength: 200
            minLength: 1
          type: array
          maxItems: 64
          title: Other Words
          description: Words outside the vocabulary.
        phrases:
          items:
            $ref: '#/components/schemas/Phrase'
          type: array
          maxItems: 5
          title: Phrases
          description: Each must be met by a different region of the photo.
        like:
          anyOf:
          - type: string
            maxLength: 1024
          - type: 'null'
          title: Like
          description: The id of an image to start from; the words then say what to change.
        box:
          anyOf:
          - items:
              type: number
            type: array
            maxItems: 4
            minItems: 4
          - type: 'null'
          title: Box
          description: 'Search for the object in this part of `like`: left, top, right and bottom, from
            0 to 1.'
        filter:
          $ref: '#/components/schemas/Filter'
      additionalProperties: false
      type: object
      title: SearchRequest
      description: Give the words as text in `q`, or taken apart, or as several `phrases`.
    SearchResults:
      properties:
        model:
          type: string
          title: Model
        query:
          $ref: '#/components/schemas/ParsedQuery'
        results:
          items:
            $ref: '#/components/schemas/Hit'
          type: array
          title: Results
        more:
          type: boolean
          title: More
          description: Whether a further `offset` has results.
        total:
          type: integer
          title: Total
          description: How many images match, or with `group_by` how many groups. Facets count the same.
        total_exact:
          type: boolean
          title: Total Exact
          description: False where a large gallery's matches were estimated.
        match_score:
          type: number
          title: Match Score
          description: The score from which a hit is a match. Those after the matches are the nearest
            others.
        facets:
          anyOf:
          - $ref: '#/components/schemas/Facets'
          - type: 'null'
        warnings:
          items:
            type: string
          type: array
          title: Warnings
          description: What the request had that was ignored, or that no image has.
      type: object
      required:
      - model
      - query
      - results
      - more
      - total
      - total_exact
      - match_score
      - facets
      - warnings
      title: SearchResults
    Session:
      properties:
        access:
          type: string
          enum:
          - read
          - write
          title: Access
        keys_required:
          type: boolean
          title: Keys Required
      type: object
      required:
      - access
      - keys_required
      title: Session
    SkippedLabel:
      properties:
        id:
          type: string
          title: Id
          description: The image as the table names it.
        message:
          type: string
          title: Message
      type: object
      required:
      - id
      - message
      title: SkippedLabel
    TaskStatus:
      properties:
        state:
          type: string
          enum:
          - running
          - done
          - failed
          title: State
        stage:
          type: string
          title: Stage
        done:
          type: integer
          title: Done
        total:
          type: integer
          title: Total
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
      type: object
      required:
      - state
      - stage
      - done
      - total
      - error
      title: TaskStatus
    Training:
      properties:
        available:
          type: boolean
          title: Available
          description: 'Always true: training needs no extra.'
        confirmed:
          type: integer
          title: Confirmed
        min_labels:
          type: integer
          title: Min Labels
          description: The fewest confirmed labels that training takes.
        task:
          anyOf:
          - $ref: '#/components/schemas/TrainingTask'
          - type: 'null'
          description: The latest training that this server was asked for.
        comparison:
          anyOf:
          - $ref: '#/components/schemas/Comparison'
          - type: 'null'
          description: From the latest training that finished.
        unfinished:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Unfinished
          description: When a later training began, if that is under way, failed or was stopped.
      type: object
      required:
      - available
      - confirmed
      - min_labels
      - task
      - comparison
      title: Training
    TrainingTask:
      properties:
        state:
          type: string
          enum:
          - running
          - done
          - failed
          - cancelled
          title: State
        stage:
          type: string
          title: Stage
        done:
          type: integer
          title: Done
        total:
          type: integer
          title: Total
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
        progress:
          type: number
          title: Progress
          description: An estimate for the whole training, from 0 to 1. `done` and `total` are the stage's.
          default: 0
      type: object
      required:
      - state
      - stage
      - done
      - total
      - error
      title: TrainingTask
    ValueCount:
      properties:
        name:
          type: string
          title: Name
        count:
          type: integer
          title: Count
        value:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Value
          description: As a filter takes it. `name` is the same as text.
      type: object
      required:
      - name
      - count
      - value
      title: ValueCount
    Vocabulary:
      properties:
        model:
          type: string
          title: Model
        attributes:
          items:
            type: string
          type: array
          title: Attributes
        objects:
          items:
            type: string
          type: array
          title: Objects
        attribute_groups:
          additionalProperties:
            $ref: '#/components/schemas/AttributeGroup'
          type: object
          title: Attribute Groups
        object_groups:
          additionalProperties:
            items:
              type: string
            type: array
          type: object
          title: Object Groups
        aliases:
          additionalProperties:
            type: string
          type: object
          title: Aliases
          description: The model's own, and those added that it has the words for.
        attribute_parents:
          additionalProperties:
            items:
              type: string
            type: array
          type: object
          title: Attribute Parents
          description: Each parent's children. Group names are parents too.
        object_parents:
          additionalProperties:
            items:
              type: string
            type: array
          type: object
          title: Object Parents
        added_aliases:
          items:
            $ref: '#/components/schemas/Alias'
          type: array
          title: Added Aliases
        added:
          items:
            $ref: '#/components/schemas/AddedWord'
          type: array
          title: Added
          description: The words that users added. They are in the lists above if the model can read them.
      type: object
      required:
      - model
      - attributes
      - objects
      - attribute_groups
      - object_groups
      - aliases
      - attribute_parents
      - object_parents
      - added_aliases
      - added
      title: Vocabulary
    WordName:
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
          title: Name
        kind:
          type: string
          enum:
          - attribute
          - object
          title: Kind
      additionalProperties: false
      type: object
      required:
      - name
      - kind
      title: WordName
  responses:
    Problem:
      description: An RFC 9457 problem. A 429 or 503 comes with `Retry-After`.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  securitySchemes:
    key:
      type: http
      scheme: bearer
    cookie:
      type: apiKey
      in: cookie
      name: composight_session
