// Generated from openapi.yaml by `make clients`. Do not edit.

export interface paths {
    "/v1/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Search
         * @description The images that best match a text, such as `red wallet not striped`.
         */
        get: operations["search"];
        put?: never;
        /**
         * Search Structured
         * @description A search as JSON, whose words may be taken apart. Without words, it lists what is kept.
         */
        post: operations["search_structured"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/search/photo": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Search By Photo
         * @description Images like an uploaded photo, changed as `q` says. The photo is not stored.
         */
        post: operations["search_by_photo"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/facets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Facets
         * @description The words and the metadata fields of the whole gallery, counted.
         */
        get: operations["get_facets"];
        put?: never;
        /**
         * Filter Facets
         * @description The words and the metadata fields of the images that a filter keeps, counted.
         */
        post: operations["filter_facets"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/recognize": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Recognize
         * @description The best compositions for the image in the form field `image`, or in the raw body.
         */
        post: operations["recognize"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/regions/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Regions
         * @description The objects of a gallery image, with their boxes. No photo is decoded.
         */
        get: operations["get_regions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/embed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Embed
         * @description The backbone's unit vector for an image, sent as for recognition, or for a text.
         */
        post: operations["embed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/images/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Image
         * @description What is stored about an image.
         */
        get: operations["get_image"];
        /**
         * Put Image
         * @description Add or replace an image. By the time of the answer it is durable and searchable.
         */
        put: operations["put_image"];
        post?: never;
        /**
         * Delete Image
         * @description Remove an image from the gallery. A file that it was indexed from is left alone.
         */
        delete: operations["delete_image"];
        options?: never;
        head?: never;
        /**
         * Update Image
         * @description Change some of an image's metadata. The photo, its label and its other fields stay.
         */
        patch: operations["update_image"];
        trace?: never;
    };
    "/v1/images": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Images
         * @description One page of the gallery.
         */
        get: operations["list_images"];
        put?: never;
        /**
         * Add Images
         * @description Add many images, each under its file name. A bad one fails alone.
         *
         *     Once any is stored the answer is 200, and a full disk or an outage fails only the rest.
         */
        post: operations["add_images"];
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Update Images
         * @description Change the metadata of many images. An unknown id fails alone.
         */
        patch: operations["update_images"];
        trace?: never;
    };
    "/v1/files/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get File
         * @description The image as it was stored.
         */
        get: operations["get_file"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/thumbnails/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Thumbnail
         * @description A small upright JPEG of the image.
         */
        get: operations["get_thumbnail"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/duplicates": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Duplicates
         * @description Groups of images that are one photo: equal, resized, recompressed or with a badge.
         */
        get: operations["get_duplicates"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Submit Job
         * @description Accept many images, each under its file name, to be added later. The job is durable.
         */
        post: operations["submit_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Job
         * @description A job's progress, and what has become of each image.
         */
        get: operations["get_job"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/compositions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Compositions
         * @description The closed world: the compositions that the model declares, and the saved ones.
         */
        get: operations["list_compositions"];
        put?: never;
        /**
         * Save Composition
         * @description Put a composition of known words into the closed world. Saving it twice is harmless.
         */
        post: operations["save_composition"];
        /**
         * Remove Composition
         * @description Remove a saved composition.
         */
        delete: operations["remove_composition"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/vocabulary": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Vocabulary
         * @description The attributes and objects, in their groups.
         */
        get: operations["get_vocabulary"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/vocabulary/reading": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Words
         * @description Read a text as the words of one thing, as a search would, without searching.
         */
        get: operations["read_words"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/vocabulary/words": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add Word
         * @description Add an attribute or object, which the text tower reads for the model.
         */
        post: operations["add_word"];
        /**
         * Remove Word
         * @description Remove an added word.
         */
        delete: operations["remove_word"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/vocabulary/aliases": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Aliases
         * @description The aliases that users added.
         */
        get: operations["list_aliases"];
        put?: never;
        /**
         * Add Alias
         * @description Have one word read as another. An added word of that spelling gives way to the alias.
         */
        post: operations["add_alias"];
        /**
         * Remove Alias
         * @description Remove an added alias.
         */
        delete: operations["remove_alias"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/feasibility": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Feasibility
         * @description How plausible each attribute is with an object, or each object with an attribute.
         */
        get: operations["get_feasibility"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/feasibility/rules": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Rules
         * @description The pairs that users have allowed or forbidden.
         */
        get: operations["list_rules"];
        /**
         * Set Rule
         * @description Allow or forbid an attribute with an object, whatever the model estimates.
         */
        put: operations["set_rule"];
        post?: never;
        /**
         * Remove Rule
         * @description Give a pair back its estimated feasibility.
         */
        delete: operations["remove_rule"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/labels/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Label
         * @description An image's label.
         */
        get: operations["get_label"];
        /**
         * Set Label
         * @description Label an image in known words: its first object, or with `instances` all of them.
         */
        put: operations["set_label"];
        post?: never;
        /**
         * Delete Label
         * @description Remove an image's label. The image stays.
         */
        delete: operations["delete_label"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/labels": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Labels
         * @description One page of the labels.
         */
        get: operations["list_labels"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/label-queue": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Label Queue
         * @description The images without a confirmed label, least certain first, with the model's guesses.
         */
        get: operations["get_label_queue"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/label-tasks/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Label Task
         * @description The model's guesses for any one image, with its label.
         */
        get: operations["get_label_task"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/label-defaults": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Label Defaults
         * @description The attributes that more than half of an object's confirmed instances have.
         */
        get: operations["get_label_defaults"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/label-export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Export Labels
         * @description The confirmed labels as a zipped data set: labels.csv, vocabulary.yaml and the images.
         */
        get: operations["export_labels"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/label-import": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Import Labels
         * @description Label many images from a CSV file, with a column for each attribute group or `attributes`.
         */
        post: operations["import_labels"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/training": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Training
         * @description The progress of the training, and how its model compares with the current one.
         */
        get: operations["get_training"];
        put?: never;
        /**
         * Start Training
         * @description Train in a separate process. The gallery keeps its model until it is told to switch.
         */
        post: operations["start_training"];
        /**
         * Cancel Training
         * @description Stop the training, if one is under way.
         */
        delete: operations["cancel_training"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/model": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Model
         * @description The model, the devices in use, the gallery's size, and the progress of long work.
         */
        get: operations["get_model"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/models": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Models
         * @description The models that can be switched to.
         */
        get: operations["list_models"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/models/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Remove Model
         * @description Delete the gallery's copy of a kept model, other than the active one.
         */
        delete: operations["remove_model"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/model/switch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Switch Model
         * @description Switch to another model. The present one answers until the new one's index is ready.
         */
        post: operations["switch_model"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/model/switch-back": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Switch Model Back
         * @description Switch to the model that was in use before this one.
         */
        post: operations["switch_model_back"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/session": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Session
         * @description What the caller may do. The answer is 401 where a key is needed and none was sent.
         */
        get: operations["get_session"];
        put?: never;
        /**
         * Open Session
         * @description Set a same-site cookie that has the rights of the key sent with this request.
         */
        post: operations["open_session"];
        /**
         * Close Session
         * @description Have the browser forget the cookie.
         */
        delete: operations["close_session"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Check Health
         * @description Succeeds while the process answers at all.
         */
        get: operations["check_health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Check Ready
         * @description Fails while the inference worker, the database, the file store or the index is down.
         */
        get: operations["check_ready"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Metrics
         * @description Prometheus metrics.
         */
        get: operations["get_metrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * Accuracy
         * @description Of a model's open-world answer for each held-out image, from 0 to 1.
         *
         *     An image whose label has several objects or a box scores the F1 of the objects found in it.
         */
        Accuracy: {
            /** Model */
            model: string;
            /**
             * Compositions
             * @description The share whose object and attributes are all right.
             */
            compositions: number;
            /** Objects */
            objects: number;
            /**
             * Attributes
             * @description The F1 score over all attributes.
             */
            attributes: number;
        };
        /** AddResult */
        AddResult: {
            /** Id */
            id: string;
            /**
             * Status
             * @enum {string}
             */
            status: "added" | "updated" | "unchanged" | "failed";
            image: components["schemas"]["Image"] | null;
            error: components["schemas"]["Problem"] | null;
        };
        /** AddResults */
        AddResults: {
            /**
             * Results
             * @description One for each image, in the order sent.
             */
            results: components["schemas"]["AddResult"][];
        };
        /** AddedWord */
        AddedWord: {
            /** Name */
            name: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "attribute" | "object";
            /** Group */
            group: string | null;
        };
        /** Alias */
        Alias: {
            /** Alias */
            alias: string;
            /** Name */
            name: string;
        };
        /** AliasName */
        AliasName: {
            /** Alias */
            alias: string;
        };
        /** Aliases */
        Aliases: {
            /** Aliases */
            aliases: components["schemas"]["Alias"][];
        };
        /** AttributeGroup */
        AttributeGroup: {
            /**
             * Pick
             * @enum {string}
             */
            pick: "one" | "at-most-one" | "any";
            /** Values */
            values: string[];
            /**
             * Applies To
             * @description Object groups; null for all of them.
             */
            applies_to: string[] | null;
        };
        /** Comparison */
        Comparison: {
            /** Trained On */
            trained_on: number;
            /**
             * Held Out
             * @description How many confirmed labels were set aside to compare on.
             */
            held_out: number;
            /** @description The model that was in use when the training began. */
            current: components["schemas"]["Accuracy"];
            /** @description Pass its `model` to POST /v1/model/switch to use it. */
            new: components["schemas"]["Accuracy"];
            /**
             * Differences
             * @description The first 24.
             */
            differences: components["schemas"]["Difference"][];
            /** Notes */
            notes: string[];
            /** Finished */
            finished?: string | null;
        };
        /** Composition */
        Composition: {
            /** Label */
            label: string;
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string;
            /**
             * Origin
             * @enum {string}
             */
            origin: "seen" | "unseen" | "new";
            /** Feasibility */
            feasibility: number;
            /** Saved */
            saved: boolean;
        };
        /** CompositionWords */
        CompositionWords: {
            /** Attributes */
            attributes?: string[];
            /** Object */
            object: string;
        };
        /** Compositions */
        Compositions: {
            /** Compositions */
            compositions: components["schemas"]["Composition"][];
        };
        /**
         * Conditions
         * @description What an image must meet. Its words are its confirmed label's, or else the model's.
         */
        Conditions: {
            /**
             * Attributes
             * @description It must have all of these, but only one of an inner list, or of rivals such as colours.
             */
            attributes?: (string | string[])[];
            /**
             * Objects
             * @description It must be one of these.
             */
            objects?: string[];
            /**
             * Metadata
             * @description For each field: a value, a list of which it must have one, or an object of tests.
             *
             *     The tests are `gte`, `gt`, `lte`, `lt`, `not` and `exists`.
             * @example {
             *       "brand": [
             *         "Nike",
             *         "Puma"
             *       ],
             *       "price": {
             *         "gte": 10,
             *         "lt": 50
             *       }
             *     }
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Name
             * @description A part of its id.
             */
            name?: string | null;
            /**
             * Labelled
             * @description Whether it has a confirmed label.
             */
            labelled?: boolean | null;
        };
        /** Confidence */
        Confidence: {
            /** Name */
            name: string;
            /** Probability */
            probability: number;
        };
        /** Count */
        Count: {
            /** Name */
            name: string;
            /** Count */
            count: number;
        };
        /**
         * Devices
         * @description Where each part really runs: `cpu`, `cuda`, or for the image index `milvus`.
         */
        Devices: {
            /** Encoder */
            encoder: string;
            /** Pathways */
            pathways: string;
            /** Composition Index */
            composition_index: string;
            /** Image Index */
            image_index: string;
        };
        /**
         * Difference
         * @description A held-out image that the two models answer differently. Commas part several objects.
         */
        Difference: {
            /** Id */
            id: string;
            /** Thumbnail Url */
            thumbnail_url: string;
            /** Label */
            label: string;
            /** Current */
            current: string;
            /** New */
            new: string;
        };
        /** DuplicateGroup */
        DuplicateGroup: {
            /**
             * Ids
             * @description From the most pixels to the fewest.
             */
            ids: string[];
            /**
             * Images
             * @description The records of the first 100 of them.
             */
            images: components["schemas"]["Image"][];
        };
        /** Duplicates */
        Duplicates: {
            /**
             * Groups
             * @description The largest first.
             */
            groups: components["schemas"]["DuplicateGroup"][];
            /**
             * Total
             * @description How many groups there are in all.
             */
            total: number;
            /** More */
            more: boolean;
        };
        /** Embedding */
        Embedding: {
            /**
             * Vector
             * @description Of unit length, so that the inner product of two is their cosine.
             */
            vector: number[];
            /**
             * Fingerprint
             * @description Vectors can be compared only if this is the same.
             */
            fingerprint: string;
        };
        /**
         * Facets
         * @description How many of the images, or of their groups, have each word and value, commonest first.
         */
        Facets: {
            /** Images */
            images: number;
            /** Attributes */
            attributes: components["schemas"]["Count"][];
            /** Objects */
            objects: components["schemas"]["Count"][];
            /** @description Words such as "footwear", which stand for others and are no tag themselves. */
            parents: components["schemas"]["ParentCounts"];
            /**
             * Metadata
             * @description The commonest 100 values of each field in `facet_by`.
             */
            metadata: {
                [key: string]: components["schemas"]["ValueCount"][];
            };
            /**
             * Fields
             * @description The images' metadata fields. Empty in the answer to a search.
             */
            fields: components["schemas"]["FieldSummary"][];
        };
        /** Failure */
        Failure: {
            /** Id */
            id: string;
            /** Message */
            message: string;
        };
        /** Feasibility */
        Feasibility: {
            /** Model */
            model: string;
            /** Feasibility Threshold */
            feasibility_threshold: number;
            /**
             * Pairs
             * @description The most feasible first.
             */
            pairs: components["schemas"]["Pair"][];
            /** More */
            more: boolean;
        };
        /**
         * FieldSummary
         * @description `min` and `max` are null unless most values are numbers, or dates as seconds since 1970.
         */
        FieldSummary: {
            /** Name */
            name: string;
            /** Images */
            images: number;
            /** Min */
            min: number | null;
            /** Max */
            max: number | null;
        };
        /**
         * Filter
         * @description Keeps the images that meet all of its parts.
         */
        Filter: {
            /**
             * Attributes
             * @description It must have all of these, but only one of an inner list, or of rivals such as colours.
             */
            attributes?: (string | string[])[];
            /**
             * Objects
             * @description It must be one of these.
             */
            objects?: string[];
            /**
             * Metadata
             * @description For each field: a value, a list of which it must have one, or an object of tests.
             *
             *     The tests are `gte`, `gt`, `lte`, `lt`, `not` and `exists`.
             * @example {
             *       "brand": [
             *         "Nike",
             *         "Puma"
             *       ],
             *       "price": {
             *         "gte": 10,
             *         "lt": 50
             *       }
             *     }
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Name
             * @description A part of its id.
             */
            name?: string | null;
            /**
             * Labelled
             * @description Whether it has a confirmed label.
             */
            labelled?: boolean | null;
            /** @description Leave out the images that meet this. */
            without?: components["schemas"]["Conditions"] | null;
        };
        /** Guess */
        Guess: {
            /** Label */
            label: string;
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string;
        };
        /** Health */
        Health: {
            /**
             * Status
             * @constant
             */
            status: "ok";
        };
        /** Hit */
        Hit: {
            /** Id */
            id: string;
            /** Url */
            url: string;
            /** Thumbnail Url */
            thumbnail_url: string;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /** Media Type */
            media_type: string;
            /** Width */
            width: number;
            /** Height */
            height: number;
            /**
             * Size
             * @description Of the file, in bytes.
             */
            size: number;
            /** Sha256 */
            sha256: string;
            /**
             * Source
             * @description The folder or feed it was indexed from; null for an upload, and for a read key.
             */
            source: string | null;
            /**
             * Added
             * Format: date-time
             */
            added: string;
            label?: components["schemas"]["ImageLabel"] | null;
            /**
             * Score
             * @description The probability of a match; for `like` alone, the similarity. It orders the list.
             */
            score: number;
            /** Parts */
            parts: components["schemas"]["Part"][];
            /**
             * Matches
             * @description One for each of the query's `phrases`, in order.
             */
            matches: components["schemas"]["Match"][];
        };
        /** Image */
        Image: {
            /** Id */
            id: string;
            /** Url */
            url: string;
            /** Thumbnail Url */
            thumbnail_url: string;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /** Media Type */
            media_type: string;
            /** Width */
            width: number;
            /** Height */
            height: number;
            /**
             * Size
             * @description Of the file, in bytes.
             */
            size: number;
            /** Sha256 */
            sha256: string;
            /**
             * Source
             * @description The folder or feed it was indexed from; null for an upload, and for a read key.
             */
            source: string | null;
            /**
             * Added
             * Format: date-time
             */
            added: string;
            label?: components["schemas"]["ImageLabel"] | null;
        };
        /** ImageChange */
        ImageChange: {
            /**
             * Metadata
             * @description A JSON merge patch: the fields that it names change, and null removes one.
             */
            metadata: {
                [key: string]: unknown;
            };
        };
        /** ImageChanges */
        ImageChanges: {
            /**
             * Metadata By Id
             * @description For each id, a JSON merge patch of its metadata.
             */
            metadata_by_id: {
                [key: string]: {
                    [key: string]: unknown;
                };
            };
        };
        /**
         * ImageLabel
         * @description The first object of an image's label. GET /v1/labels/{id} has the whole of it.
         */
        ImageLabel: {
            /** Label */
            label: string;
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string;
            /** Confirmed */
            confirmed: boolean;
        };
        /** ImagePage */
        ImagePage: {
            /** Images */
            images: components["schemas"]["Image"][];
            /**
             * Next
             * @description Pass it as `after` for the next page; null on the last.
             */
            next: string | null;
        };
        /** IndexingStatus */
        IndexingStatus: {
            /**
             * State
             * @enum {string}
             */
            state: "running" | "done" | "failed";
            /** Stage */
            stage: string;
            /** Done */
            done: number;
            /** Total */
            total: number;
            /** Error */
            error: string | null;
            /**
             * Failed
             * @description How many files were skipped; known once the folder is done.
             */
            failed: number;
            /**
             * Failures
             * @description The first 100 of them.
             */
            failures: components["schemas"]["Failure"][];
            /**
             * Unsupported
             * @description How many pictures were left out for their format, by extension.
             */
            unsupported: {
                [key: string]: number;
            };
        };
        /**
         * Instance
         * @description One labelled object of a photo.
         */
        Instance: {
            /** Label */
            label: string;
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string;
            /**
             * Box
             * @description Left, top, right and bottom, as fractions of the upright photo.
             */
            box: number[] | null;
        };
        /** Job */
        Job: {
            /** Id */
            id: string;
            /**
             * Accepted
             * Format: date-time
             */
            accepted: string;
            /** Finished */
            finished: boolean;
            /** Total */
            total: number;
            /**
             * Done
             * @description The images that have a result, the failed ones included.
             */
            done: number;
            /** Failed */
            failed: number;
            /**
             * Results
             * @description One for each image, in the order sent.
             */
            results: components["schemas"]["JobResult"][];
        };
        /** JobResult */
        JobResult: {
            /** Id */
            id: string;
            /**
             * Status
             * @description `superseded`: its id was written or deleted again while it waited, and that stands.
             * @enum {string}
             */
            status: "waiting" | "added" | "updated" | "unchanged" | "superseded" | "failed";
            error: components["schemas"]["Problem"] | null;
        };
        /** KeptModel */
        KeptModel: {
            /** Id */
            id: string;
            /** Method */
            method: string;
            /** Fingerprint */
            fingerprint: string;
            /**
             * Activated
             * Format: date-time
             */
            activated: string;
        };
        /**
         * Label
         * @description `label`, `attributes` and `object` are those of the first of its `instances`.
         */
        Label: {
            /**
             * Id
             * @description The image's.
             */
            id: string;
            /** Thumbnail Url */
            thumbnail_url: string;
            /** Label */
            label: string;
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string;
            /** Instances */
            instances: components["schemas"]["Instance"][];
            /** Confirmed */
            confirmed: boolean;
            /** Reviewed */
            reviewed: boolean;
            /**
             * Updated
             * Format: date-time
             */
            updated: string;
            /**
             * Version
             * @description Changes whenever the label does. Pass it as `if_version`.
             * @default
             */
            version?: string;
        };
        /**
         * LabelCounts
         * @description Over the whole gallery.
         */
        LabelCounts: {
            /** Images */
            images: number;
            /** Labelled */
            labelled: number;
            /** Confirmed */
            confirmed: number;
            /** Reviewed */
            reviewed: number;
        };
        /** LabelDefaults */
        LabelDefaults: {
            /**
             * Attributes
             * @description Commonest first.
             */
            attributes: string[];
        };
        /** LabelImport */
        LabelImport: {
            /** Labelled */
            labelled: number;
            /**
             * Guesses
             * @description Stored unconfirmed, since the column `confirmed` was false.
             */
            guesses: number;
            /** Unchanged */
            unchanged: number;
            /** Failures */
            failures: components["schemas"]["SkippedLabel"][];
            /**
             * Notes
             * @description Which columns were read.
             */
            notes: string[];
        };
        /** LabelPage */
        LabelPage: {
            /** Labels */
            labels: components["schemas"]["Label"][];
            /**
             * Next
             * @description Pass it as `after` for the next page; null on the last.
             */
            next: string | null;
            counts: components["schemas"]["LabelCounts"];
        };
        /** LabelQueue */
        LabelQueue: {
            /** Tasks */
            tasks: components["schemas"]["LabelTask"][];
            counts: components["schemas"]["LabelCounts"];
        };
        /** LabelTask */
        LabelTask: {
            image: components["schemas"]["Image"];
            /** @description For the whole photo. */
            guess: components["schemas"]["Guess"];
            /**
             * Certainty
             * @description The probability that the model has the object and all its attributes right.
             */
            certainty: number;
            /** @description In the queue, one that nobody has confirmed yet. */
            label: components["schemas"]["Label"] | null;
            /**
             * Regions
             * @description The objects found in the photo, best first. Empty for a model without regions.
             */
            regions: components["schemas"]["Region"][];
            /**
             * Single
             * @description Whether the model takes the photo to be of one object, whatever else is in sight.
             */
            single: boolean;
        };
        /**
         * Match
         * @description Where the image meets one phrase, and how likely that is.
         */
        Match: {
            /** Label */
            label: string;
            /** Score */
            score: number;
            /**
             * Box
             * @description Left, top, right and bottom, as fractions of the upright photo.
             */
            box: number[];
        };
        /** ModelChoice */
        ModelChoice: {
            /**
             * Model
             * @description The id of a kept model, or the name of an offered one. Never a path.
             */
            model: string;
        };
        /** ModelStatus */
        ModelStatus: {
            /** Id */
            id: string;
            /** Method */
            method: string;
            /** Backbone */
            backbone: string;
            /** Image Size */
            image_size: number;
            /** Precision */
            precision: string;
            /**
             * Fingerprint
             * @description Of the features. Models that share it are switched without decoding a photo.
             */
            fingerprint: string;
            /**
             * Text Tower
             * @description Whether words outside the vocabulary can be searched for and added.
             */
            text_tower: boolean;
            /**
             * Regions
             * @description Whether the model finds each object of a photo, or sees the photo only as a whole.
             */
            regions: boolean;
            /**
             * Calibrated
             * @description Whether labels that it had not learnt from have corrected its probabilities.
             */
            calibrated: boolean;
            /** Feasibility Threshold */
            feasibility_threshold: number;
            /** Metrics */
            metrics: {
                [key: string]: number;
            };
            /**
             * Device
             * @description The encoder's, which does nearly all of the work.
             */
            device: string;
            devices: components["schemas"]["Devices"];
            /** Gallery Size */
            gallery_size: number;
            /**
             * Index Kind
             * @description `flat`, `compressed` or `milvus`; null while there is no index to search.
             */
            index_kind: string | null;
            /** @description Of the folder given to `composight serve`. */
            indexing: components["schemas"]["IndexingStatus"] | null;
            /** @description The latest switch of models that this server was asked for. */
            switching: components["schemas"]["TaskStatus"] | null;
        };
        /** Models */
        Models: {
            /**
             * Kept
             * @description The active one first, then the one before it, and so on.
             */
            kept: components["schemas"]["KeptModel"][];
            /**
             * Offered
             * @description The model folders in COMPOSIGHT_MODELS_FOLDER, and the id of the latest model trained.
             */
            offered: string[];
        };
        /** NewAlias */
        NewAlias: {
            /** Alias */
            alias: string;
            /**
             * Name
             * @description The name or parent that it stands for.
             */
            name: string;
        };
        /** NewInstance */
        NewInstance: {
            /** Attributes */
            attributes?: string[];
            /** Object */
            object: string;
            /**
             * Box
             * @description Left, top, right and bottom, as fractions of the upright photo.
             */
            box?: number[] | null;
        };
        /**
         * NewLabel
         * @description Either `object` with its `attributes`, or `instances`.
         */
        NewLabel: {
            /** Attributes */
            attributes?: string[];
            /**
             * Object
             * @description Sets the first object. The label keeps its boxes and its other objects.
             */
            object?: string | null;
            /**
             * Instances
             * @description Every object of the photo, in place of all that the label held.
             */
            instances?: components["schemas"]["NewInstance"][] | null;
            /**
             * Confirmed
             * @description Whether a person chose it. Only confirmed labels train.
             * @default true
             */
            confirmed?: boolean;
            /**
             * Reviewed
             * @description Whether it was checked a second time, which also confirms it.
             * @default false
             */
            reviewed?: boolean;
            /**
             * If Version
             * @description The `version` of the label to replace, or `none` for no label. Any other gives a 409.
             */
            if_version?: string | null;
            /**
             * If Sha256
             * @description The `sha256` of the photo that was looked at. Any other gives a 409.
             */
            if_sha256?: string | null;
        };
        /** NewRule */
        NewRule: {
            /** Attribute */
            attribute: string;
            /** Object */
            object: string;
            /** Allowed */
            allowed: boolean;
        };
        /** NewWord */
        NewWord: {
            /** Name */
            name: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "attribute" | "object";
            /**
             * Group
             * @description A group of its kind to join, whose `pick` and `applies_to` then hold for it.
             */
            group?: string | null;
        };
        /** Pair */
        Pair: {
            /** Attribute */
            attribute: string;
            /** Object */
            object: string;
            /** Feasibility */
            feasibility: number;
            /**
             * Masked
             * @description Whether the model's threshold removes it from the open world.
             */
            masked: boolean;
        };
        /** PairWords */
        PairWords: {
            /** Attribute */
            attribute: string;
            /** Object */
            object: string;
        };
        /** ParentCounts */
        ParentCounts: {
            /** Attributes */
            attributes: components["schemas"]["Count"][];
            /** Objects */
            objects: components["schemas"]["Count"][];
        };
        /** ParsedPhrase */
        ParsedPhrase: {
            /** Label */
            label: string;
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string | null;
            /** Excluded */
            excluded: string[];
            /** Other Words */
            other_words: string[];
        };
        /**
         * ParsedQuery
         * @description With several `phrases`, `attributes` and `object` are those of the first.
         */
        ParsedQuery: {
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string | null;
            /** Excluded */
            excluded: string[];
            /**
             * Other Words
             * @description The words that are not in the vocabulary.
             */
            other_words: string[];
            /**
             * Origin
             * @description Null without an object.
             */
            origin: ("seen" | "unseen" | "new") | null;
            /**
             * Suggestions
             * @description The nearest known words to each unknown one.
             */
            suggestions: {
                [key: string]: string[];
            };
            /**
             * Ignored
             * @description Unknown words that had no effect, because the model has no text tower.
             */
            ignored: string[];
            /**
             * Phrases
             * @description The things that regions were searched for. Empty where whole photos were ranked.
             */
            phrases: components["schemas"]["ParsedPhrase"][];
            /**
             * Alternatives
             * @description For a query with "or": an image needs to meet one of these.
             */
            alternatives: components["schemas"]["ParsedPhrase"][];
            price: components["schemas"]["PriceLimit"] | null;
            /**
             * Corrections
             * @description What each misspelt or translated word was read as.
             */
            corrections: {
                [key: string]: string;
            };
            /**
             * Text Words
             * @description The words that were found in the images' names or metadata.
             */
            text_words: string[];
        };
        /**
         * Part
         * @description How likely the image is to show one part of the query.
         */
        Part: {
            /** Name */
            name: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "attribute" | "object" | "words" | "like";
            /** Probability */
            probability: number;
            /** Excluded */
            excluded: boolean;
        };
        /**
         * Phrase
         * @description One thing to search for.
         */
        Phrase: {
            /** Attributes */
            attributes?: string[];
            /** Object */
            object?: string | null;
            /** Excluded */
            excluded?: string[];
            /**
             * Other Words
             * @description Words outside the vocabulary.
             */
            other_words?: string[];
        };
        /** Prediction */
        Prediction: {
            /** Label */
            label: string;
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string;
            /**
             * Score
             * @description What the list is sorted by.
             */
            score: number;
            /**
             * Probability
             * @description The chance that it is right, counting the answers that the list or the vocabulary lacks.
             */
            probability: number;
            /**
             * Feasibility
             * @description From -1 to 1.
             */
            feasibility: number;
            /**
             * Origin
             * @enum {string}
             */
            origin: "seen" | "unseen" | "new";
            /**
             * Masked
             * @description Whether the model's own threshold removes it from the open world.
             */
            masked: boolean;
        };
        /**
         * PriceLimit
         * @description The filter that words such as "under $50" became.
         */
        PriceLimit: {
            /** Field */
            field: string;
            /** Gte */
            gte: number | null;
            /** Gt */
            gt: number | null;
            /** Lte */
            lte: number | null;
            /** Lt */
            lt: number | null;
        };
        /**
         * Problem
         * @description Why a request, or one image of it, failed.
         */
        Problem: {
            /**
             * Type
             * @description `urn:composight:` and the kind of error; `about:blank` if `status` says it all
             */
            type: string;
            /** Title */
            title: string;
            /** Status */
            status: number;
            /**
             * Detail
             * @description The cause and the remedy, for a person
             */
            detail: string;
        };
        /** Reading */
        Reading: {
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string | null;
            /** Excluded */
            excluded: string[];
            /**
             * Other Words
             * @description The words that are not in the vocabulary.
             */
            other_words: string[];
            /**
             * Corrections
             * @description What each misspelt or translated word was read as.
             */
            corrections: {
                [key: string]: string;
            };
            /**
             * Choices
             * @description For each parent that is no name itself, the names that it stands for.
             */
            choices: {
                [key: string]: string[];
            };
        };
        /** Recognition */
        Recognition: {
            /** Model */
            model: string;
            /**
             * Open World
             * @description True also where the model declares no compositions, and so has no closed world.
             */
            open_world: boolean;
            /**
             * Feasibility Threshold
             * @description The model's own, whatever `min_feasibility` was.
             */
            feasibility_threshold: number;
            /** Predictions */
            predictions: components["schemas"]["Prediction"][];
            /** @description In the closed world: the best answer of all, if that is not on the list. */
            outside?: components["schemas"]["Prediction"] | null;
            /**
             * None
             * @description The chance that the photo shows none of the vocabulary's objects.
             * @default 0
             */
            none?: number;
            /** Attributes */
            attributes: components["schemas"]["Confidence"][];
            /** Objects */
            objects: components["schemas"]["Confidence"][];
            /**
             * Regions
             * @description With `regions=true`: each object of the photo, best first.
             */
            regions?: components["schemas"]["Region"][] | null;
        };
        /**
         * Region
         * @description One object of a photo.
         */
        Region: {
            /** Label */
            label: string;
            /** Attributes */
            attributes: string[];
            /** Object */
            object: string;
            /** Probability */
            probability: number;
            /**
             * Box
             * @description Left, top, right and bottom, as fractions of the upright photo.
             */
            box: number[];
        };
        /** Regions */
        Regions: {
            /**
             * Regions
             * @description Best first. A model without regions gives the whole photo as the one object.
             */
            regions: components["schemas"]["Region"][];
        };
        /** Rule */
        Rule: {
            /** Attribute */
            attribute: string;
            /** Object */
            object: string;
            /** Allowed */
            allowed: boolean;
        };
        /** Rules */
        Rules: {
            /** Rules */
            rules: components["schemas"]["Rule"][];
        };
        /**
         * SearchRequest
         * @description Give the words as text in `q`, or taken apart, or as several `phrases`.
         */
        SearchRequest: {
            /**
             * Q
             * @description Words in any order. `not`, `without` or `-` before a word excludes it.
             * @default
             */
            q?: string;
            /**
             * Top K
             * @default 5
             */
            top_k?: number;
            /**
             * Offset
             * @default 0
             */
            offset?: number;
            /**
             * Min Score
             * @description Leave out hits whose `score` is lower, and count those that are left as the matches.
             */
            min_score?: number | null;
            /**
             * Explain
             * @description Give each hit its `parts`.
             * @default false
             */
            explain?: boolean;
            /**
             * Facets
             * @description Count the words of the matches.
             * @default false
             */
            facets?: boolean;
            /**
             * Facet By
             * @description Count the matches' values of these metadata fields.
             */
            facet_by?: string[];
            /**
             * Sort
             * @description List the matches by a metadata field: `price` rises and `-price` falls.
             *
             *     `newest` and `oldest` go by when an image was added.
             */
            sort?: string | null;
            /**
             * Group By
             * @description Give only the first hit for each value of this metadata field.
             */
            group_by?: string | null;
            /** Attributes */
            attributes?: string[];
            /** Object */
            object?: string | null;
            /** Excluded */
            excluded?: string[];
            /**
             * Other Words
             * @description Words outside the vocabulary.
             */
            other_words?: string[];
            /**
             * Phrases
             * @description Each must be met by a different region of the photo.
             */
            phrases?: components["schemas"]["Phrase"][];
            /**
             * Like
             * @description The id of an image to start from; the words then say what to change.
             */
            like?: string | null;
            /**
             * Box
             * @description Search for the object in this part of `like`: left, top, right and bottom, from 0 to 1.
             */
            box?: number[] | null;
            filter?: components["schemas"]["Filter"];
        };
        /** SearchResults */
        SearchResults: {
            /** Model */
            model: string;
            query: components["schemas"]["ParsedQuery"];
            /** Results */
            results: components["schemas"]["Hit"][];
            /**
             * More
             * @description Whether a further `offset` has results.
             */
            more: boolean;
            /**
             * Total
             * @description How many images match, or with `group_by` how many groups. Facets count the same.
             */
            total: number;
            /**
             * Total Exact
             * @description False where a large gallery's matches were estimated.
             */
            total_exact: boolean;
            /**
             * Match Score
             * @description The score from which a hit is a match. Those after the matches are the nearest others.
             */
            match_score: number;
            facets: components["schemas"]["Facets"] | null;
            /**
             * Warnings
             * @description What the request had that was ignored, or that no image has.
             */
            warnings: string[];
        };
        /** Session */
        Session: {
            /**
             * Access
             * @enum {string}
             */
            access: "read" | "write";
            /** Keys Required */
            keys_required: boolean;
        };
        /** SkippedLabel */
        SkippedLabel: {
            /**
             * Id
             * @description The image as the table names it.
             */
            id: string;
            /** Message */
            message: string;
        };
        /** TaskStatus */
        TaskStatus: {
            /**
             * State
             * @enum {string}
             */
            state: "running" | "done" | "failed";
            /** Stage */
            stage: string;
            /** Done */
            done: number;
            /** Total */
            total: number;
            /** Error */
            error: string | null;
        };
        /** Training */
        Training: {
            /**
             * Available
             * @description Always true: training needs no extra.
             */
            available: boolean;
            /** Confirmed */
            confirmed: number;
            /**
             * Min Labels
             * @description The fewest confirmed labels that training takes.
             */
            min_labels: number;
            /** @description The latest training that this server was asked for. */
            task: components["schemas"]["TrainingTask"] | null;
            /** @description From the latest training that finished. */
            comparison: components["schemas"]["Comparison"] | null;
            /**
             * Unfinished
             * @description When a later training began, if that is under way, failed or was stopped.
             */
            unfinished?: string | null;
        };
        /** TrainingTask */
        TrainingTask: {
            /**
             * State
             * @enum {string}
             */
            state: "running" | "done" | "failed" | "cancelled";
            /** Stage */
            stage: string;
            /** Done */
            done: number;
            /** Total */
            total: number;
            /** Error */
            error: string | null;
            /**
             * Progress
             * @description An estimate for the whole training, from 0 to 1. `done` and `total` are the stage's.
             * @default 0
             */
            progress?: number;
        };
        /** ValueCount */
        ValueCount: {
            /** Name */
            name: string;
            /** Count */
            count: number;
            /**
             * Value
             * @description As a filter takes it. `name` is the same as text.
             */
            value: boolean | number | string | null;
        };
        /** Vocabulary */
        Vocabulary: {
            /** Model */
            model: string;
            /** Attributes */
            attributes: string[];
            /** Objects */
            objects: string[];
            /** Attribute Groups */
            attribute_groups: {
                [key: string]: components["schemas"]["AttributeGroup"];
            };
            /** Object Groups */
            object_groups: {
                [key: string]: string[];
            };
            /**
             * Aliases
             * @description The model's own, and those added that it has the words for.
             */
            aliases: {
                [key: string]: string;
            };
            /**
             * Attribute Parents
             * @description Each parent's children. Group names are parents too.
             */
            attribute_parents: {
                [key: string]: string[];
            };
            /** Object Parents */
            object_parents: {
                [key: string]: string[];
            };
            /** Added Aliases */
            added_aliases: components["schemas"]["Alias"][];
            /**
             * Added
             * @description The words that users added. They are in the lists above if the model can read them.
             */
            added: components["schemas"]["AddedWord"][];
        };
        /** WordName */
        WordName: {
            /** Name */
            name: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "attribute" | "object";
        };
    };
    responses: {
        /** @description An RFC 9457 problem. A 429 or 503 comes with `Retry-After`. */
        Problem: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
    };
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    search: {
        parameters: {
            query?: {
                /** @description Count the matches' values of these metadata fields. */
                facet_by?: string[];
                /** @description Words in any order. `not`, `without` or `-` before a word excludes it. */
                q?: string;
                top_k?: number;
                offset?: number;
                /** @description Leave out hits whose `score` is lower, and count those that are left as the matches. */
                min_score?: number | null;
                /** @description Give each hit its `parts`. */
                explain?: boolean;
                /** @description Count the words of the matches. */
                facets?: boolean;
                /**
                 * @description List the matches by a metadata field: `price` rises and `-price` falls.
                 *
                 *     `newest` and `oldest` go by when an image was added.
                 */
                sort?: string | null;
                /** @description Give only the first hit for each value of this metadata field. */
                group_by?: string | null;
                /** @description A `Filter`, as JSON. */
                filter?: string | null;
                /** @description More of the filter's `attributes`. */
                with_attribute?: string[];
                /** @description More of the filter's `objects`. */
                with_object?: string[];
                /** @description Search for the object in this part of the photo: left, top, right and bottom, from 0 to 1. */
                box?: string | null;
                /** @description The id of an image to start from; `q` then says what to change. */
                like?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SearchResults"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    search_structured: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SearchRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SearchResults"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    search_by_photo: {
        parameters: {
            query?: {
                /** @description Count the matches' values of these metadata fields. */
                facet_by?: string[];
                /** @description Words in any order. `not`, `without` or `-` before a word excludes it. */
                q?: string;
                top_k?: number;
                offset?: number;
                /** @description Leave out hits whose `score` is lower, and count those that are left as the matches. */
                min_score?: number | null;
                /** @description Give each hit its `parts`. */
                explain?: boolean;
                /** @description Count the words of the matches. */
                facets?: boolean;
                /**
                 * @description List the matches by a metadata field: `price` rises and `-price` falls.
                 *
                 *     `newest` and `oldest` go by when an image was added.
                 */
                sort?: string | null;
                /** @description Give only the first hit for each value of this metadata field. */
                group_by?: string | null;
                /** @description A `Filter`, as JSON. */
                filter?: string | null;
                /** @description More of the filter's `attributes`. */
                with_attribute?: string[];
                /** @description More of the filter's `objects`. */
                with_object?: string[];
                /** @description Search for the object in this part of the photo: left, top, right and bottom, from 0 to 1. */
                box?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": {
                    /** Format: binary */
                    image: Blob;
                    /** @description A filter on the metadata of the results. Any other text field is one more entry. */
                    metadata?: {
                        [key: string]: unknown;
                    };
                };
                "application/octet-stream": Blob;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SearchResults"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_facets: {
        parameters: {
            query?: {
                /** @description Count the values of these metadata fields. Commas may separate them. */
                facet_by?: string[];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Facets"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    filter_facets: {
        parameters: {
            query?: {
                /** @description Count the values of these metadata fields. Commas may separate them. */
                facet_by?: string[];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Filter"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Facets"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    recognize: {
        parameters: {
            query?: {
                top_k?: number;
                /** @description Choose from every feasible combination of the vocabulary. */
                open_world?: boolean;
                /** @description The model's threshold by default; -1 lifts the mask. */
                min_feasibility?: number | null;
                /** @description Also name each object, with its box. */
                regions?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": {
                    /** Format: binary */
                    image: Blob;
                };
                "application/octet-stream": Blob;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Recognition"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_regions: {
        parameters: {
            query?: {
                /** @description Choose from every feasible combination of the vocabulary. */
                open_world?: boolean;
                /** @description The model's threshold by default; -1 lifts the mask. */
                min_feasibility?: number | null;
            };
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Regions"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    embed: {
        parameters: {
            query?: {
                /** @description In place of a body. */
                text?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "multipart/form-data": {
                    /** Format: binary */
                    image?: Blob;
                };
                "application/octet-stream": Blob;
                "application/json": {
                    /** Text */
                    text: string;
                };
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Embedding"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Image"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    put_image: {
        parameters: {
            query?: never;
            header?: {
                /** @description `*` adds the image only if its id is free. */
                "if-none-match"?: string | null;
            };
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": {
                    /** Format: binary */
                    image: Blob;
                    /** @description Replaces the image's metadata, which is kept without it. Any other text field is one more entry. */
                    metadata?: {
                        [key: string]: unknown;
                    };
                };
                "application/octet-stream": Blob;
            };
        };
        responses: {
            /** @description Replaced */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Image"];
                };
            };
            /** @description Added */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Image"];
                };
            };
            /** @description With `If-None-Match: *`, the id is in use. The problem's type is `urn:composight:same-image` if by this very file, and else `urn:composight:id-taken`. */
            412: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    delete_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    update_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ImageChange"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Image"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    list_images: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The `next` of the page before. */
                after?: string | null;
                /** @description `newest` begins with the last photo added. */
                order?: "id" | "newest";
                /** @description Only the ids that hold this, in any case. */
                name?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImagePage"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    add_images: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": {
                    image: Blob[];
                    /** @description Stored with every image. Any other text field is one more entry. */
                    metadata?: {
                        [key: string]: unknown;
                    };
                    /** @description For an image's id, metadata of its own, besides that of every image. */
                    metadata_by_id?: {
                        [key: string]: {
                            [key: string]: unknown;
                        };
                    };
                };
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AddResults"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    update_images: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ImageChanges"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AddResults"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_file: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "image/*": Blob;
                };
            };
            /** @description It has the ETag given in If-None-Match */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_thumbnail: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "image/*": Blob;
                };
            };
            /** @description It has the ETag given in If-None-Match */
            304: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_duplicates: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Duplicates"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    submit_job: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": {
                    image: Blob[];
                    /** @description Stored with every image. Any other text field is one more entry. */
                    metadata?: {
                        [key: string]: unknown;
                    };
                    /** @description For an image's id, metadata of its own, besides that of every image. */
                    metadata_by_id?: {
                        [key: string]: {
                            [key: string]: unknown;
                        };
                    };
                };
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    list_compositions: {
        parameters: {
            query?: {
                /** @description Only the saved, or only the rest. */
                saved?: boolean | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Compositions"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    save_composition: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CompositionWords"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Composition"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    remove_composition: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CompositionWords"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_vocabulary: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Vocabulary"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    read_words: {
        parameters: {
            query: {
                q: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Reading"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    add_word: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewWord"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AddedWord"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    remove_word: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WordName"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    list_aliases: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Aliases"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    add_alias: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewAlias"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Alias"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    remove_alias: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AliasName"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_feasibility: {
        parameters: {
            query?: {
                attribute?: string | null;
                object?: string | null;
                limit?: number;
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Feasibility"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    list_rules: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rules"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    set_rule: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewRule"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rule"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    remove_rule: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PairWords"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_label: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Label"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    set_label: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewLabel"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Label"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    delete_label: {
        parameters: {
            query?: {
                /** @description The label's `version`. Any other gives a 409. */
                if_version?: string | null;
            };
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    list_labels: {
        parameters: {
            query?: {
                confirmed?: boolean | null;
                reviewed?: boolean | null;
                limit?: number;
                /** @description The `next` of the page before. */
                after?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LabelPage"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_label_queue: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LabelQueue"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_label_task: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description May hold slashes. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LabelTask"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_label_defaults: {
        parameters: {
            query: {
                object: string;
                /** @description How many must have an attribute. */
                at_least?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LabelDefaults"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    export_labels: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/zip": Blob;
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    import_labels: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /** Csv */
                    csv: string;
                };
                "text/csv": string;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LabelImport"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_training: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Training"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    start_training: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Training"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    cancel_training: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Training"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_model: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ModelStatus"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    list_models: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Models"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    remove_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    switch_model: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ModelChoice"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ModelStatus"];
                };
            };
            /** @description Under way: `switching` has the progress */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ModelStatus"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    switch_model_back: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ModelStatus"];
                };
            };
            /** @description Under way: `switching` has the progress */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ModelStatus"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_session: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    open_session: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    close_session: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    check_health: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    check_ready: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
    get_metrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            "4XX": components["responses"]["Problem"];
            "5XX": components["responses"]["Problem"];
        };
    };
}
