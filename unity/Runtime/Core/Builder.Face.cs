using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Sinew.Native;

namespace Sinew.Core
{
    public sealed unsafe partial class Builder
    {
        /// <summary>Each LOD has lids and lips of its own, so each gets its own shapes. One that is opened is replaced.</summary>
        void MakeFaces(Level[] levels, SinewSummary found, float share)
        {
            string edits = settings.edits?.Trim();
            for (int index = 0; index < levels.Length; index++)
            {
                var (level, finest) = (levels[index], index == 0);
                string about = finest ? "" : $"LOD {level.Pieces[0].Lod}: ";
                try
                {
                    using var job = Run(share / levels.Length, (pins, started) => StartFace(level, found, edits, pins, started));
                    var summary = new SinewFaceSummary { size = (nuint)sizeof(SinewFaceSummary) };
                    context.Check(Api.sinew_job_get_face_summary(job.Raw, &summary));
                    if (settings.openFace)
                    {
                        var copy = new MeshCopy(job, 0, level);
                        TakeShapes(job, (int)summary.shape_count, copy.Pieces, row => copy.Owners[row], finest);
                        levels[index] = Adopt(copy, level);
                    }
                    else TakeShapes(job, (int)summary.shape_count, level.Pieces, row => level.IsFirst(row) ? level.Owners[row] : (-1, 0), finest);
                    rig.Report.AddWarnings(job, about);
                    if (!finest) continue;
                    TakeLandmarks(job, (int)summary.landmark_count);
                    rig.HasFace = true;
                    edits = EditsForCoarserLevels();
                }
                catch (SinewException error) when (error.Status == SinewStatus.InvalidInput && !settings.openFace || !finest)
                {
                    rig.Report.Add(Severity.Warning, $"{about}There are no face shapes: {error.Message}");
                    if (finest) return;
                }
            }
        }

        void AdviseOpening(Level level, SinewSummary found, float share)
        {
            try
            {
                using var job = Run(share, (pins, started) => Api.sinew_face_find_sealed_start(context.Raw,
                    level.Describe(pins, Matrix4x4.Identity, rig.Joints), level.Surface(pins, true), FaceOptions(level, found, settings.edits?.Trim(), pins), started));
                object lacks = Json.Get(Json.Parse(job.Report), "sealed");
                var (eyes, mouth) = (Json.Get(lacks, "eyes") is true, Json.Get(lacks, "mouth") is true);
                if (!eyes && !mouth) return;
                string cause = !mouth ? "The eyes are only painted on" : eyes ? "The eyes are only painted on, and the lips are sealed" : "The head has no mouth that can open";
                rig.Report.Add(eyes ? Severity.Warning : Severity.Note, $"{cause}. If it is to {(eyes ? "blink or " : "")}talk, turn on Open Face.");
            }
            catch (SinewException error) when (error.Status == SinewStatus.InvalidInput || error.Status == SinewStatus.InvalidArgument)
            {
                // There is no face, or the edits do not suit it, and making the shapes says so next.
            }
        }

        /// <summary>A coarse head may show too little to be found, so it is told where the eyes are.</summary>
        string EditsForCoarserLevels()
        {
            var edits = new Edits(settings.edits);
            edits.DropFaceParts();
            foreach (string eye in new[] { "left_eye", "right_eye" })
                if (rig.Landmarks.TryGetValue(eye, out var place) && !edits.Holds(PinKind.Landmark, eye))
                    edits.Pin(PinKind.Landmark, eye, place, false);
            return edits.ToString();
        }

        SinewStatus StartFace(Level level, SinewSummary found, string edits, Pins pins, SinewJob* started)
        {
            var options = FaceOptions(level, found, edits, pins);
            var mesh = level.Describe(pins, Matrix4x4.Identity, rig.Joints);
            if (settings.openFace) return Api.sinew_face_open_start(context.Raw, mesh, level.Surface(pins, true), options, started);
            var morphs = level.Morphs(pins);
            options->morphs = pins.Array(morphs);
            options->morph_count = (nuint)morphs.Length;
            if (options->turn_normals != 0) options->normals = (float*)pins.Array(level.Normals());
            return Api.sinew_face_start(context.Raw, mesh, options, started);
        }

        SinewFaceOptions* FaceOptions(Level level, SinewSummary found, string edits, Pins pins)
        {
            SinewFaceOptions options;
            Api.sinew_face_options_default(&options, (nuint)sizeof(SinewFaceOptions));
            options.edits = pins.Text(edits);
            options.visemes = settings.visemeShapes ? 1u : 0;
            options.turn_normals = settings.shapeNormals && level.HasNormals ? 1u : 0;
            if (settings.up != SinewAxis.Auto || settings.forward != SinewAxis.Auto) (options.up, options.forward) = (found.up, found.forward);
            if (settings.overwriteShapes) options.overwrite = pins.Array(Enumerable.Repeat((byte)1, (int)Api.ShapeCount).ToArray());
            return pins.One(options);
        }

        /// <param name="owner">Whose each of the job's vertices is. A piece of -1 passes over it.</param>
        void TakeShapes(Job job, int count, Piece[] pieces, Func<int, (int Piece, int Vertex)> owner, bool report)
        {
            using var pins = new Pins();
            var shapes = pins.Array(new SinewFaceShape[count]);
            context.Check(Api.sinew_job_get_shapes(job.Raw, shapes, (nuint)count, (nuint)sizeof(SinewFaceShape)));
            var made = Array.ConvertAll(pieces, _ => new List<Blendshape>());
            for (int shape = 0; shape < count; shape++)
            {
                if ((SinewShapeSource)shapes[shape].source == SinewShapeSource.Kept) continue;
                string name = Library.Text(shapes[shape].name), reason = Library.Text(shapes[shape].reason);
                if (report && !string.IsNullOrEmpty(reason)) rig.Report.Add(Severity.Note, $"The shape {name} is empty: {reason}");
                // One spare row, so that an empty shape has buffers too.
                int moved = (int)shapes[shape].vertex_count;
                var (rows, positions, normals) = (new int[moved + 1], new Vector3[moved + 1], new Vector3[moved + 1]);
                fixed (int* rowsAt = rows)
                fixed (Vector3* positionsAt = positions, normalsAt = normals)
                    context.Check(Api.sinew_job_get_shape_offsets(job.Raw, (nuint)shape, (uint*)rowsAt, (float*)positionsAt, (float*)normalsAt, (nuint)rows.Length));
                var byPiece = Enumerable.Range(0, moved).ToLookup(at => owner(rows[at]).Piece);
                for (int piece = 0; piece < made.Length; piece++)
                    made[piece].Add(new Blendshape(name, new[]
                    {
                        new ShapeFrame
                        {
                            Vertices = byPiece[piece].Select(at => owner(rows[at]).Vertex).ToArray(),
                            Positions = byPiece[piece].Select(at => positions[at]).ToArray(),
                            Normals = settings.shapeNormals ? byPiece[piece].Select(at => normals[at]).ToArray() : null,
                        },
                    }));
            }
            for (int piece = 0; piece < made.Length; piece++) Merge(pieces[piece].Shapes, made[piece]);
        }

        /// <summary>A mesh that one new shape moves gets them all, since trackers expect every name. Old shapes keep their indices.</summary>
        static void Merge(List<Blendshape> own, List<Blendshape> made)
        {
            int Find(Blendshape shape) => own.FindIndex(old => string.Equals(old.Name, shape.Name, StringComparison.OrdinalIgnoreCase));
            if (made.All(shape => shape.Frames[0].Vertices.Length == 0 && Find(shape) < 0)) return;
            foreach (var shape in made)
            {
                int old = Find(shape);
                if (old < 0) own.Add(shape);
                else own[old] = shape;
            }
        }

        void TakeLandmarks(Job job, int count)
        {
            using var pins = new Pins();
            var marks = pins.Array(new SinewLandmark[count]);
            context.Check(Api.sinew_job_get_landmarks(job.Raw, marks, (nuint)count, (nuint)sizeof(SinewLandmark)));
            for (var mark = marks; mark < marks + count; mark++) rig.Landmarks[Library.Text(mark->name)] = *(Vector3*)mark->position;
        }
    }
}
