//! What a voice assistant can be asked.
//!
//! A small model learns most from examples and from plain field names, so the fields are named for
//! it, and serialised under the names that the SNIPS labels use.

use serde::Serialize;
use typed_llm::LlmOutput;

#[derive(Debug, LlmOutput, Serialize)]
#[serde(tag = "intent")]
#[llm(
    example(
        input = "Put this song by Nina Simone on my Sunday Morning playlist",
        output = {"intent": "AddToPlaylist", "kind": "song", "artist": "Nina Simone",
                  "whose": "my", "playlist": "Sunday Morning"}
    ),
    example(
        input = "Reserve a top-rated thai brasserie for 4 in Dayton, OH at noon",
        output = {"intent": "BookRestaurant", "quality": "top-rated", "cuisine": "thai",
                  "kind": "brasserie", "number": "4", "city": "Dayton", "state": "OH",
                  "when": "noon"}
    ),
    example(
        input = "Will it be chilly in Elk Grove, Nevada next Friday?",
        output = {"intent": "GetWeather", "temperature": "chilly", "city": "Elk Grove",
                  "state": "Nevada", "when": "next Friday"}
    ),
    example(
        input = "Play the newest album by Tom Waits on Spotify",
        output = {"intent": "PlayMusic", "adjective": "newest", "kind": "album",
                  "artist": "Tom Waits", "service": "Spotify"}
    ),
    example(
        input = "I give the current book 3 out of 6 stars",
        output = {"intent": "RateBook", "which": "current", "kind": "book", "rating": "3",
                  "out_of": "6", "unit": "stars"}
    ),
    example(
        input = "Look up the TV series Northern Exposure",
        output = {"intent": "SearchCreativeWork", "kind": "TV series",
                  "title": "Northern Exposure"}
    ),
    example(
        input = "Which animated movies are on at the nearest cinema at 8 pm?",
        output = {"intent": "SearchScreeningEvent", "kind": "animated movies",
                  "proximity": "nearest", "venue": "cinema", "when": "8 pm"}
    ),
    example(
        input = "add paper lanterns to road trip classics",
        output = {"intent": "AddToPlaylist", "title": "paper lanterns",
                  "playlist": "road trip classics"}
    ),
    example(
        input = "My aunt and I want a table at The Copper Kettle in Peru in two weeks",
        output = {"intent": "BookRestaurant", "guests": "My aunt and I",
                  "name": "The Copper Kettle", "country": "Peru", "when": "in two weeks"}
    ),
    example(
        input = "is snow expected near Glacier Bay State Park",
        output = {"intent": "GetWeather", "condition": "snow", "proximity": "near",
                  "park": "Glacier Bay State Park"}
    ),
    example(
        input = "I'd like to listen to some eighties music from Ana Moura",
        output = {"intent": "PlayMusic", "year": "eighties", "artist": "Ana Moura"}
    ),
    example(
        input = "The Salt Road saga deserves two points",
        output = {"intent": "RateBook", "title": "The Salt Road", "series": "saga",
                  "rating": "two", "unit": "points"}
    ),
    example(
        input = "Where can I get A Winter in Lisbon?",
        output = {"intent": "SearchCreativeWork", "title": "A Winter in Lisbon"}
    ),
    example(
        input = "Get me the movie schedule at Harkins Theatres",
        output = {"intent": "SearchScreeningEvent", "listing": "movie schedule",
                  "chain": "Harkins Theatres"}
    ),
    example(
        input = "Include Otis Rush in carla's playlist called Deep Focus",
        output = {"intent": "AddToPlaylist", "artist": "Otis Rush", "whose": "carla's",
                  "playlist": "Deep Focus"}
    ),
    example(
        input = "book a restaurant with parking that has dumplings for nine people",
        output = {"intent": "BookRestaurant", "kind": "restaurant", "facility": "parking",
                  "dish": "dumplings", "number": "nine"}
    ),
    example(
        input = "What's the forecast for Ghana on May 3rd?",
        output = {"intent": "GetWeather", "country": "Ghana", "when": "May 3rd"}
    ),
    example(
        input = "Put on Harvest Moon using Youtube",
        output = {"intent": "PlayMusic", "track": "Harvest Moon", "service": "Youtube"}
    ),
    example(
        input = "rate this novel a four",
        output = {"intent": "RateBook", "which": "this", "kind": "novel", "rating": "four"}
    ),
    example(
        input = "Show me the Lost in the Hills trailer",
        output = {"intent": "SearchCreativeWork", "title": "Lost in the Hills", "kind": "trailer"}
    ),
    example(
        input = "When is The Quiet Harbour playing in the area?",
        output = {"intent": "SearchScreeningEvent", "title": "The Quiet Harbour",
                  "proximity": "in the area"}
    ),
    example(
        input = "add the track to my Evening Jazz playlist",
        output = {"intent": "AddToPlaylist", "kind": "track", "whose": "my",
                  "playlist": "Evening Jazz"}
    ),
    example(
        input = "I need seats for six at a tavern near Union Square in Texas",
        output = {"intent": "BookRestaurant", "number": "six", "kind": "tavern",
                  "proximity": "near", "landmark": "Union Square", "state": "Texas"}
    ),
    example(
        input = "how hot will it get here in 3 days",
        output = {"intent": "GetWeather", "temperature": "hot", "here": "here",
                  "when": "in 3 days"}
    ),
    example(
        input = "play a good song from 1994 by Kofi Mensah",
        output = {"intent": "PlayMusic", "adjective": "good", "kind": "song", "year": "1994",
                  "artist": "Kofi Mensah"}
    ),
    example(
        input = "Give Letters from the Coast 5 stars out of 6",
        output = {"intent": "RateBook", "title": "Letters from the Coast", "rating": "5",
                  "unit": "stars", "out_of": "6"}
    ),
    example(
        input = "find the song called Glass Rivers",
        output = {"intent": "SearchCreativeWork", "kind": "song", "title": "Glass Rivers"}
    ),
    example(
        input = "what films are playing nearby",
        output = {"intent": "SearchScreeningEvent", "kind": "films", "proximity": "nearby"}
    ),
)]
pub enum Request {
    /// Add music to a playlist.
    AddToPlaylist {
        /// The word for what is added: song, track, tune, album, artist.
        #[llm(verbatim)]
        #[serde(rename(serialize = "music_item"))]
        kind: Option<String>,
        /// A musician's name.
        #[llm(verbatim)]
        artist: Option<String>,
        /// The title of a song or album.
        #[llm(verbatim)]
        #[serde(rename(serialize = "entity_name"))]
        title: Option<String>,
        /// Whose playlist: my, Ann's.
        #[llm(verbatim)]
        #[serde(rename(serialize = "playlist_owner"))]
        whose: Option<String>,
        /// The playlist's name.
        #[llm(verbatim)]
        playlist: Option<String>,
    },
    /// Reserve a table at a place to eat or drink.
    BookRestaurant {
        /// How many people.
        #[llm(verbatim)]
        #[serde(rename(serialize = "party_size_number"))]
        number: Option<String>,
        /// Who is coming.
        #[llm(verbatim)]
        #[serde(rename(serialize = "party_size_description"))]
        guests: Option<String>,
        /// best, top-rated.
        #[llm(verbatim)]
        #[serde(rename(serialize = "sort"))]
        quality: Option<String>,
        /// restaurant, bar, pub, brasserie.
        #[llm(verbatim)]
        #[serde(rename(serialize = "restaurant_type"))]
        kind: Option<String>,
        #[llm(verbatim)]
        #[serde(rename(serialize = "restaurant_name"))]
        name: Option<String>,
        /// A style of cooking.
        #[llm(verbatim)]
        cuisine: Option<String>,
        #[llm(verbatim)]
        #[serde(rename(serialize = "served_dish"))]
        dish: Option<String>,
        /// parking, wifi, pool.
        #[llm(verbatim)]
        facility: Option<String>,
        /// near, close, far.
        #[llm(verbatim)]
        #[serde(rename(serialize = "spatial_relation"))]
        proximity: Option<String>,
        /// A landmark.
        #[llm(verbatim)]
        #[serde(rename(serialize = "poi"))]
        landmark: Option<String>,
        #[llm(verbatim)]
        city: Option<String>,
        /// A US state or its two letters.
        #[llm(verbatim)]
        state: Option<String>,
        #[llm(verbatim)]
        country: Option<String>,
        /// The date or time.
        #[llm(verbatim)]
        #[serde(rename(serialize = "timeRange"))]
        when: Option<String>,
    },
    /// Ask about the weather or the forecast.
    GetWeather {
        /// rain, snow, sunny, storm.
        #[llm(verbatim)]
        #[serde(rename(serialize = "condition_description"))]
        condition: Option<String>,
        /// hot, warm, chilly, colder.
        #[llm(verbatim)]
        #[serde(rename(serialize = "condition_temperature"))]
        temperature: Option<String>,
        /// near, close, far.
        #[llm(verbatim)]
        #[serde(rename(serialize = "spatial_relation"))]
        proximity: Option<String>,
        /// here, current position.
        #[llm(verbatim)]
        #[serde(rename(serialize = "current_location"))]
        here: Option<String>,
        /// A park or nature reserve.
        #[llm(verbatim)]
        #[serde(rename(serialize = "geographic_poi"))]
        park: Option<String>,
        #[llm(verbatim)]
        city: Option<String>,
        /// A US state or its two letters.
        #[llm(verbatim)]
        state: Option<String>,
        #[llm(verbatim)]
        country: Option<String>,
        /// The date or time.
        #[llm(verbatim)]
        #[serde(rename(serialize = "timeRange"))]
        when: Option<String>,
    },
    /// Play or hear music.
    PlayMusic {
        /// top, best, newest.
        #[llm(verbatim)]
        #[serde(rename(serialize = "sort"))]
        adjective: Option<String>,
        /// The word song, track, album or tune.
        #[llm(verbatim)]
        #[serde(rename(serialize = "music_item"))]
        kind: Option<String>,
        /// A song's title.
        #[llm(verbatim)]
        track: Option<String>,
        /// An album's title.
        #[llm(verbatim)]
        album: Option<String>,
        /// A playlist's name.
        #[llm(verbatim)]
        playlist: Option<String>,
        #[llm(verbatim)]
        genre: Option<String>,
        /// A musician's name.
        #[llm(verbatim)]
        artist: Option<String>,
        /// A year or decade.
        #[llm(verbatim)]
        year: Option<String>,
        /// Spotify, Youtube, Itunes.
        #[llm(verbatim)]
        service: Option<String>,
    },
    /// Give a book a rating.
    RateBook {
        /// this, current, next.
        #[llm(verbatim)]
        #[serde(rename(serialize = "object_select"))]
        which: Option<String>,
        /// book, novel, essay, textbook.
        #[llm(verbatim)]
        #[serde(rename(serialize = "object_type"))]
        kind: Option<String>,
        /// series, saga, chronicle.
        #[llm(verbatim)]
        #[serde(rename(serialize = "object_part_of_series_type"))]
        series: Option<String>,
        /// The title.
        #[llm(verbatim)]
        #[serde(rename(serialize = "object_name"))]
        title: Option<String>,
        /// The rating given.
        #[llm(verbatim)]
        #[serde(rename(serialize = "rating_value"))]
        rating: Option<String>,
        /// The highest rating possible.
        #[llm(verbatim)]
        #[serde(rename(serialize = "best_rating"))]
        out_of: Option<String>,
        /// stars, points.
        #[llm(verbatim)]
        #[serde(rename(serialize = "rating_unit"))]
        unit: Option<String>,
    },
    /// Find a book, show, game, song or other work by its title.
    SearchCreativeWork {
        /// The kind of work.
        #[llm(verbatim)]
        #[serde(rename(serialize = "object_type"))]
        kind: Option<String>,
        /// The title.
        #[llm(verbatim)]
        #[serde(rename(serialize = "object_name"))]
        title: Option<String>,
    },
    /// Ask which movies are playing at cinemas, or when.
    SearchScreeningEvent {
        /// movie times, movie schedule.
        #[llm(verbatim)]
        #[serde(rename(serialize = "object_type"))]
        listing: Option<String>,
        /// films, movies, animated movies.
        #[llm(verbatim)]
        #[serde(rename(serialize = "movie_type"))]
        kind: Option<String>,
        /// A movie's title.
        #[llm(verbatim)]
        #[serde(rename(serialize = "movie_name"))]
        title: Option<String>,
        /// nearest, nearby.
        #[llm(verbatim)]
        #[serde(rename(serialize = "spatial_relation"))]
        proximity: Option<String>,
        /// cinema, movie theatre.
        #[llm(verbatim)]
        #[serde(rename(serialize = "object_location_type"))]
        venue: Option<String>,
        /// A cinema's name.
        #[llm(verbatim)]
        #[serde(rename(serialize = "location_name"))]
        chain: Option<String>,
        /// The date or time.
        #[llm(verbatim)]
        #[serde(rename(serialize = "timeRange"))]
        when: Option<String>,
    },
}
